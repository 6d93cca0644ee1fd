#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace weft::base {

/// XXH3's 128-bit hash, as 32 hexadecimal digits. It guards against accidents, not attackers.
std::string digest(std::string_view bytes);

/// XXH3's 64-bit hash, for checksums and tables.
std::uint64_t hash64(std::string_view bytes);

}  // namespace weft::base
