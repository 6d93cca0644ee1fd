#include <weft/context.hpp>

#include "support/support.hpp"

namespace weft::test {

TEST_CASE("the driver's errors are shown in the user's files") {
  const TempDir folder;
  const Context context{select_device(), {.cache = {.directory = folder / "cache"}}};
  folder.write("a b/outer.h", "#pragma once\r\n\r\n#include \"inner.h\"\r\nconstant int b = two;");
  folder.write("a b/inner.h", "\ufeff// \xe9\n\tconstant int a = one;");
  // The second has __LINE__, and so gets line markers, which only some drivers follow.
  for (const std::string value : {"0", "__LINE__"}) {
    const auto path =
        folder.write("k.cl",
                     "#include \"a b/outer.h\"\n#ifdef ABSENT\n#include \"a b/inner.h\"\n#endif\n"
                     "constant int c = three + " +
                         value +
                         ";\n#ifdef CL_VERSION_1_0\n#include \"gone.h\"\n#endif\n"
                         "#line 70 \"made.cl\"\nconstant int d = four;");
    CHECK_CONTAINS(error_of<BuildError>([&] {
                     context.build(Source::file(path), {.defines = {{"N", 1}}});
                   }),
                   (folder / "a b/inner.h:2:19: error: use of undeclared identifier 'one'"),
                   "\n  \tconstant int a = one;\n  \t                 ^",
                   (folder / "a b/outer.h:4:18: error"), (folder / "k.cl:5:18: error"),
                   (folder / "k.cl:7:10: error: 'gone.h' file not found"),
                   "\nmade.cl:70:18: error");
  }
}

}  // namespace weft::test
