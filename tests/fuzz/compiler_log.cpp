// The input is a driver's build log.
#include <cstdint>
#include <cstdlib>

#include <weft/log.hpp>
#include <weft/resources.hpp>

#include "source/encoding.hpp"
#include "source/unit.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const weft::source::Unit unit = weft::source::flatten(
      "#include \"a.h\"\n\t__LINE__ \xe9\n#ifdef X\n#include <absent>\n#endif\n",
      {.defines = {{"N", 1}}, .headers = {{"a.h", "#pragma once\nint f();\n#line 9 \"b\"\n\n"}}});
  const std::string log{data, data + size};
  weft::parse_resources(log);
  for (const weft::Diagnostic& diagnostic : weft::source::parse_log(log)) {
    const std::string shown = weft::printable(to_string(unit.locate(diagnostic)));
    if (weft::source::to_utf8(shown) != shown) std::abort();
  }
  return 0;
}
