// The input is OpenCL C with a kernel `k`.
#include <cstdint>
#include <cstdlib>
#include <string>

#include "source/bounds/local_room.hpp"
#include "source/local_variables.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text{data, data + size};
  const weft::source::bounds::LocalSize arguments[] = {{.count = 48, .element_bytes = 4}};
  const auto room = weft::source::bounds::LocalMemoryUse{text, "k"}.room(arguments, 64);
  for (const std::size_t items : room.extent) {
    if (items == 0 || room.items == 0) std::abort();
  }
  const bool names_local =
      text.find_first_of("\\?") != std::string::npos || text.find("local") != std::string::npos;
  if (weft::source::may_declare_local_variable(text) && !names_local) std::abort();
  return 0;
}
