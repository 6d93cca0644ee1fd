#pragma once

#include <cstddef>

namespace weft::geometry {

/// The largest divisor of `number` that is at most `limit` and a multiple of `step`, or 0 if there
/// is none. Divisors over 1024 are not looked for. It takes under a microsecond for any number.
std::size_t largest_divisor(std::size_t number, std::size_t limit, std::size_t step = 1);

}  // namespace weft::geometry
