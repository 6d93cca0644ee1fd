// How lengths are factored: into passes, and those into radices.
#pragma once

#include <cstddef>
#include <vector>

namespace weft::ops::fft {

using Factors = std::vector<std::size_t>;

/// 1 for 1.
std::size_t largest_prime_factor(std::size_t number);

/// As few factors as can be with none above `most`, and those as even as can be, the largest first.
/// A prime above `most` is a factor all the same.
Factors balanced_factors(std::size_t number, std::size_t most);

/// The length of the cyclic convolution in Bluestein's algorithm: at least 2 length - 1, and a
/// power of two times 1, 3 or 5.
std::size_t convolution_length(std::size_t length);

}  // namespace weft::ops::fft
