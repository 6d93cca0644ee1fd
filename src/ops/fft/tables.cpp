#include "ops/fft/tables.hpp"

#include <cstring>
#include <numbers>
#include <numeric>

#include <fmt/format.h>

namespace weft::ops::fft {
namespace {

using Complex = std::complex<double>;
using Sequence = std::vector<Complex>;

template <class Make>
dispatch::Table table_of(const std::string& name, Scalar type, std::size_t count,
                         const Make& make) {
  const auto fill = [type, make](std::span<std::byte> bytes) {
    const Sequence exact = make();
    if (type == Scalar::f64) {
      std::memcpy(bytes.data(), exact.data(), bytes.size());
    } else {
      const std::vector<std::complex<float>> rounded(exact.begin(), exact.end());
      std::memcpy(bytes.data(), rounded.data(), bytes.size());
    }
  };
  return {fmt::format("fft {} in {}", name, to_string(type)), 2 * count * size_of(type), fill};
}

Sequence chirp(std::size_t length) {
  Sequence values(length);
  for (std::uint64_t j = 0; j < length; ++j) values[j] = root_of_unity(j * j, 2 * length);
  return values;
}

/// Stockham's algorithm again, for a convolution's length.
Sequence transformed(Sequence from) {
  const std::size_t n = from.size();
  Sequence to(n), roots(n);
  for (std::size_t m = 0; m < n; ++m) roots[m] = root_of_unity(m, n);
  // The odd factor goes first, where it needs no twiddle factors.
  const std::size_t odd = largest_prime_factor(n) > 2 ? largest_prime_factor(n) : 1;
  for (std::size_t butterfly = 0; butterfly < n / odd; ++butterfly) {
    for (std::size_t k = 0; k < odd; ++k) {
      for (std::size_t j = 0; j < odd; ++j)
        to[butterfly * odd + k] += from[butterfly + j * (n / odd)] * roots[j * k % odd * (n / odd)];
    }
  }
  for (std::size_t span = odd; span < n; span *= 2) {
    from.swap(to);
    const std::size_t step = n / (2 * span);
    for (std::size_t first = 0; first < n / 2; first += span) {
      for (std::size_t k = 0; k < span; ++k) {
        const Complex twiddled = from[first + k + n / 2] * roots[k * step];
        to[2 * first + k] = from[first + k] + twiddled;
        to[2 * first + k + span] = from[first + k] - twiddled;
      }
    }
  }
  return to;
}

}  // namespace

Complex root_of_unity(std::uint64_t m, std::uint64_t n) {
  m %= n;
  const std::uint64_t quarter = (4 * m + n / 2) / n;
  const auto rest = static_cast<std::int64_t>(4 * m - quarter * n);
  const double angle = std::numbers::pi / 2 * (static_cast<double>(rest) / static_cast<double>(n));
  const double cosine = std::cos(angle), sine = std::sin(angle);
  const Complex root = quarter % 2 == 0 ? Complex{cosine, -sine} : Complex{-sine, -cosine};
  return quarter % 4 < 2 ? root : -root;
}

dispatch::Table twiddle_table(Scalar type, const Factors& radices) {
  const std::size_t length =
      std::accumulate(radices.begin(), radices.end(), std::size_t{1}, std::multiplies{});
  return table_of(fmt::format("twiddles {}", fmt::join(radices, "x")), type, length, [=] {
    Sequence factors{1};
    for (const std::size_t radix : radices) {
      const std::size_t span = factors.size();
      for (std::size_t at = span; at < span * radix; ++at)
        factors.push_back(root_of_unity(at / span * (at % span), span * radix));
    }
    return factors;
  });
}

dispatch::Table chirp_table(Scalar type, std::size_t length) {
  return table_of(fmt::format("chirp {}", length), type, length, [=] { return chirp(length); });
}

dispatch::Table chirp_spectrum_table(Scalar type, std::size_t length) {
  const std::size_t n = convolution_length(length);
  return table_of(fmt::format("chirp spectrum {}", length), type, n, [=] {
    Sequence wrapped = chirp(length);
    wrapped.resize(n);
    for (std::size_t j = 0; j < length; ++j)
      wrapped[j] = wrapped[(n - j) % n] = std::conj(wrapped[j]) / static_cast<double>(n);
    return transformed(std::move(wrapped));
  });
}

}  // namespace weft::ops::fft
