#include "geometry/divisor.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>

namespace weft::geometry {
namespace {

constexpr std::size_t largest_candidate = 1024;

/// Tests for a divisor without dividing. Multiplying by an odd number's inverse modulo 2^64 maps
/// its multiples, and nothing else, onto the small quotients; the rotation does the same for 2^k.
struct DivisorTest {
  std::uint64_t inverse = 0;
  std::uint64_t largest_quotient = 0;
  int twos = 0;

  constexpr bool divides(std::uint64_t number) const {
    return std::rotr(number * inverse, twos) <= largest_quotient;
  }
};

constexpr auto divisor_tests = [] {
  std::array<DivisorTest, largest_candidate + 1> tests{};
  for (std::uint64_t divisor = 1; divisor <= largest_candidate; ++divisor) {
    const int twos = std::countr_zero(divisor);
    const std::uint64_t odd = divisor >> twos;
    // Right in its lowest three bits; each step of Newton's method doubles that.
    std::uint64_t inverse = odd;
    for (int step = 0; step < 5; ++step) inverse *= 2 - odd * inverse;
    tests[divisor] = {inverse, std::numeric_limits<std::uint64_t>::max() / divisor, twos};
  }
  return tests;
}();

}  // namespace

std::size_t largest_divisor(std::size_t number, std::size_t limit, std::size_t step) {
  limit = std::min({limit, number, largest_candidate});
  if (step > limit || !divisor_tests[step].divides(number)) return 0;
  std::size_t candidate = limit - limit % step;
  while (!divisor_tests[candidate].divides(number)) candidate -= step;
  return candidate;
}

}  // namespace weft::geometry
