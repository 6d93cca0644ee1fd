// The input is OpenCL C.
#include "program/declarations.hpp"

#include <cstdint>
#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text{data, data + size};
  // It only takes away, and ends the last line.
  if (weft::program::without_function_bodies(text).size() > size + 1) std::abort();
  return 0;
}
