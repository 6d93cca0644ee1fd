// The input is the text of a CUDA file. It is translated for a device with warps, and one without.
#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "source/cuda/translate.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text{reinterpret_cast<const char*>(data), size};
  for (const bool is_nvidia : {false, true}) {
    const auto translation = weft::source::cuda::translate(
        text, {.inline_ptx = is_nvidia, .has_fp64 = is_nvidia || size % 8 != 0});
    const auto lines = static_cast<std::size_t>(std::ranges::count(translation.text, '\n'));
    if (translation.ok() == translation.text.empty()) std::abort();
    if (translation.origins.size() != lines) std::abort();
  }
  return 0;
}
