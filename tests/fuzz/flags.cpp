// The input is a string of options for the compiler.
#include "source/flags.hpp"

#include <cstdint>
#include <cstdlib>

#include <weft/error.hpp>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const auto sorted = weft::source::sort_options({.flags = {std::string{data, data + size}}});
    // What is left for the driver has nothing more for the host.
    const auto again = weft::source::sort_options({.flags = sorted.driver_flags});
    if (!again.prelude.empty() || !again.include_dirs.empty()) std::abort();
  } catch (const weft::InvalidArgument&) {
  }
  return 0;
}
