#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>

#include <weft/error.hpp>

#include "llm/safetensors.hpp"

// A tensor that is accepted must lie within the file, and have the bytes that its shape needs.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::istringstream file{std::string(data, data + size)};
  try {
    for (const auto& [name, tensor] : llm::list_safetensors(file)) {
      auto needed = static_cast<double>(weft::size_of(tensor.type));
      for (const std::size_t extent : tensor.shape) needed *= static_cast<double>(extent);
      if (tensor.offset > size || tensor.size > size - tensor.offset ||
          needed != static_cast<double>(tensor.size))
        std::abort();
    }
  } catch (const weft::FileError&) {
  }
  return 0;
}
