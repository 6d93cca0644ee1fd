#include <weft/context.hpp>

#include "support/support.hpp"

namespace weft::test {

TEST_CASE("the driver's errors are shown in the user's files") {
  const TempDir folder;
  const Context context{select_device(), {.cache = {.directory = folder / "cache"}}};
  const auto errors = [&](const std::string& text) {
    const Source source = Source::file(folder.write("k.cl", text));
    return error_of<BuildError>([&] { context.build(source, {.defines = {{"N", 1}}}); });
  };
  folder.write("a b/outer.h", "#pragma once\r\n\r\n#include \"inner.h\"\r\nconstant int b = two;");
  folder.write("a b/inner.h", "\ufeff// \xe9\n\tconstant int a = one;");

  // With __LINE__ the text gets line markers, which only some drivers follow.
  for (const std::string start : {"constant int z = 0;\n", "constant int z = __LINE__;\n"}) {
    CHECK_CONTAINS(errors(start + "#include \"a b/outer.h\"\n"
                                  "#ifdef ABSENT\n#include \"a b/inner.h\"\n#endif\n"
                                  "constant int c = three;\n"
                                  "#line 70 \"made.cl\"\nconstant int d = four;"),
                   folder / "a b/inner.h:2:19: error: use of undeclared identifier 'one'",
                   "\n  \tconstant int a = one;\n  \t                 ^",
                   folder / "a b/outer.h:4:18: error", folder / "k.cl:6:18: error",
                   "\nmade.cl:70:18: error");
    CHECK_CONTAINS(errors(start + "#ifdef CL_VERSION_1_0\n#include \"gone.h\"\n#endif"),
                   folder / "k.cl:3:10: error: 'gone.h' file not found");
  }
}

}  // namespace weft::test
