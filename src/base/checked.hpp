#pragma once

#include <cstddef>
#include <string_view>

namespace weft::base {

[[noreturn]] void throw_overflow(std::string_view what, std::size_t a, char operation,
                                 std::size_t b);

/// Size arithmetic that throws InvalidArgument, naming `what`, rather than wrap around.
inline std::size_t checked_add(std::size_t a, std::size_t b, std::string_view what) {
  std::size_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) throw_overflow(what, a, '+', b);
  return sum;
}

inline std::size_t checked_multiply(std::size_t a, std::size_t b, std::string_view what) {
  std::size_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) throw_overflow(what, a, '*', b);
  return product;
}

constexpr std::size_t ceil_div(std::size_t count, std::size_t size) {
  return count / size + (count % size != 0 ? 1 : 0);
}

inline std::size_t round_up(std::size_t count, std::size_t multiple) {
  return checked_multiply(ceil_div(count, multiple), multiple, "a padded size");
}

}  // namespace weft::base
