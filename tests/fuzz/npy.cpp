#include <cstdint>
#include <cstdlib>

#include <weft/error.hpp>

#include "cli/npy.hpp"

// Whatever is accepted must be written and read back the same.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  weft::cli::Array array;
  try {
    array = weft::cli::parse_npy({data, data + size});
  } catch (const weft::FileError&) {
    return 0;
  }
  const weft::cli::Array again = weft::cli::parse_npy(weft::cli::format_npy(array));
  if (again.type != array.type || again.shape != array.shape || again.bytes != array.bytes)
    std::abort();
  return 0;
}
