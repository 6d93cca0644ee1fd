#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace weft::base {

/// Numbers of up to eight bytes, the least significant first, on any host.
inline std::uint64_t from_little_endian(std::string_view bytes) {
  std::uint64_t number = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    number |= std::uint64_t{static_cast<unsigned char>(bytes[i])} << (8 * i);
  }
  return number;
}

inline std::string to_little_endian(std::uint64_t number, std::size_t count) {
  std::string bytes;
  for (; bytes.size() < count; number >>= 8) bytes += static_cast<char>(number);
  return bytes;
}

}  // namespace weft::base
