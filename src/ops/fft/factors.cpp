#include "ops/fft/factors.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/checked.hpp"

namespace weft::ops::fft {
namespace {

/// Puts `count` factors in front of `factors`, each the least of `divisors` that leaves a way to
/// go on with none larger. Says whether there are any.
bool split(std::size_t number, std::size_t count, std::size_t most, const Factors& divisors,
           Factors& factors) {
  if (count == 0) return number == 1;
  for (const std::size_t divisor : divisors) {
    if (divisor > most) break;
    if (number % divisor != 0 || std::pow(divisor, count) < static_cast<double>(number)) continue;
    if (!split(number / divisor, count - 1, divisor, divisors, factors)) continue;
    factors.insert(factors.begin(), divisor);
    return true;
  }
  return false;
}

}  // namespace

std::size_t largest_prime_factor(std::size_t number) {
  for (std::size_t divisor = 2; divisor * divisor <= number; ++divisor) {
    while (number % divisor == 0 && number > divisor) number /= divisor;
  }
  return number;
}

Factors balanced_factors(std::size_t number, std::size_t most) {
  Factors factors;
  for (std::size_t prime = 0; (prime = largest_prime_factor(number)) > most; number /= prime)
    factors.push_back(prime);
  if (number == 1) return factors.empty() ? Factors{1} : factors;

  Factors divisors, rest;
  for (std::size_t divisor = 2; divisor <= std::min(number, most); ++divisor) {
    if (number % divisor == 0) divisors.push_back(divisor);
  }
  for (std::size_t count = 1; !split(number, count, most, divisors, rest);) ++count;
  factors.insert(factors.end(), rest.begin(), rest.end());
  return factors;
}

std::size_t convolution_length(std::size_t length) {
  const auto with = [&](std::size_t odd) {
    return odd * std::bit_ceil(base::ceil_div(2 * length - 1, odd));
  };
  return std::min({with(1), with(3), with(5)});
}

}  // namespace weft::ops::fft
