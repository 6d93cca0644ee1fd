#pragma once

#include <array>
#include <cstdint>

namespace weft::verify {

/// A block of Philox4x32-10, as <weft/common/philox.cl> numbers them.
inline std::array<std::uint32_t, 4> philox(std::uint64_t seed, std::uint64_t stream,
                                           std::uint64_t block) {
  const auto low = [](std::uint64_t bits) { return static_cast<std::uint32_t>(bits); };
  std::array words{low(block), low(block >> 32), low(stream), low(stream >> 32)};
  for (std::uint32_t round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xd2511f53} * words[0];
    const std::uint64_t second = std::uint64_t{0xcd9e8d57} * words[2];
    words = {low(second >> 32) ^ words[1] ^ (low(seed) + round * 0x9e3779b9), low(second),
             low(first >> 32) ^ words[3] ^ (low(seed >> 32) + round * 0xbb67ae85), low(first)};
  }
  return words;
}

}  // namespace weft::verify
