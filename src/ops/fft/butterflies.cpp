#include "ops/fft/butterflies.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "ops/fft/tables.hpp"

namespace weft::ops::fft {
namespace {

/// The names of Complex values in the kernel.
using Names = std::vector<std::string>;

/// Writes the statements of a small transform, with the functions of complex.cl.
class CodeletWriter {
 public:
  explicit CodeletWriter(std::string& text) : text_{text} {}

  std::string let(const std::string& value) {
    std::string name = fmt::format("t{}", count_++);
    text_ += fmt::format("  const Complex {} = {};\n", name, value);
    return name;
  }

  Names transform(const Names& x) {
    const std::size_t n = x.size(), prime = largest_prime_factor(n);
    if (n == 1) return x;
    if (n == 2) return {apply("plus", x[0], x[1]), apply("minus", x[0], x[1])};
    if (n == prime) return transform_odd(x);
    std::size_t power = prime;
    while (n % (power * prime) == 0) power *= prime;
    return transform_composite(x, power < n ? power : n % 8 == 0 ? 4 : prime);
  }

 private:
  static std::string literal(double number) { return fmt::format("NUMBER({:.17e})", number); }

  std::string apply(std::string_view function, const std::string& a, const std::string& b) {
    return let(fmt::format("{}({}, {})", function, a, b));
  }

  std::string twiddled(const std::string& z, std::size_t m, std::size_t n) {
    if (m == 0) return z;
    if (4 * m == n) return let(fmt::format("times_minus_i({})", z));
    const std::complex<double> root = root_of_unity(m, n);
    return apply("times", z,
                 fmt::format("complex_of({}, {})", literal(root.real()), literal(root.imag())));
  }

  /// Points j and n - j share their cosines and sines, and so do results k and n - k.
  Names transform_odd(const Names& x) {
    const std::size_t n = x.size();
    Names sums(n), differences(n), y(n, x[0]);
    for (std::size_t j = 1; 2 * j < n; ++j) {
      sums[j] = apply("plus", x[j], x[n - j]);
      differences[j] = let(fmt::format("times_minus_i(minus({}, {}))", x[j], x[n - j]));
      y[0] = apply("plus", y[0], sums[j]);
    }
    for (std::size_t k = 1; 2 * k < n; ++k) {
      std::string even = x[0], odd;
      for (std::size_t j = 1; 2 * j < n; ++j) {
        const std::complex<double> root = root_of_unity(j * k, n);
        const std::string cosine = literal(root.real()), sine = literal(-root.imag());
        even = let(fmt::format("plus_multiple({}, {}, {})", even, sums[j], cosine));
        odd = let(j == 1 ? fmt::format("scaled({0}, {1}, {1})", differences[j], sine)
                         : fmt::format("plus_multiple({}, {}, {})", odd, differences[j], sine));
      }
      y[k] = apply("plus", even, odd);
      y[n - k] = apply("minus", even, odd);
    }
    return y;
  }

  /// Transforms of length `first`, and then across those. Coprime factors take the prime-factor
  /// algorithm of Good and Thomas, which needs no twiddle factors, and others Cooley and Tukey's.
  Names transform_composite(const Names& x, std::size_t first) {
    const std::size_t n = x.size(), second = n / first;
    const bool are_coprime = std::gcd(first, second) == 1;
    std::vector<Names> rows(first, Names(second));
    for (std::size_t j = 0; j < second; ++j) {
      Names column(first);
      for (std::size_t i = 0; i < first; ++i)
        column[i] = x[(i * second + j * (are_coprime ? first : 1)) % n];
      column = transform(column);
      for (std::size_t k = 0; k < first; ++k)
        rows[k][j] = twiddled(column[k], are_coprime ? 0 : j * k, n);
    }
    for (Names& row : rows) row = transform(row);
    Names y(n);
    for (std::size_t k = 0; k < n; ++k)
      y[k] = rows[k % first][are_coprime ? k % second : k / first];
    return y;
  }

  std::string& text_;
  std::size_t count_ = 0;
};

std::string codelet(std::size_t radix) {
  std::string text = fmt::format("WEFT_INLINE void butterfly{}(Complex* points) {{\n", radix);
  CodeletWriter writer{text};
  Names points(radix);
  for (std::size_t j = 0; j < radix; ++j) points[j] = writer.let(fmt::format("points[{}]", j));
  points = writer.transform(points);
  for (std::size_t k = 0; k < radix; ++k) text += fmt::format("  points[{}] = {};\n", k, points[k]);
  return text + "}\n";
}

}  // namespace

Header butterflies_header(Factors radices) {
  std::sort(radices.begin(), radices.end());
  radices.erase(std::unique(radices.begin(), radices.end()), radices.end());
  std::string text, list, choice;
  for (const std::size_t radix : radices) {
    text += codelet(radix);
    list += fmt::format(" each({})", radix);
    choice += fmt::format("  if (radix == {0}) butterfly{0}(points);\n", radix);
  }
  return {"butterflies.cl",
          fmt::format("{}#define RADICES(each){}\n"
                      "WEFT_INLINE void butterfly(Complex* points, uint radix) {{\n{}}}\n",
                      text, list, choice)};
}

}  // namespace weft::ops::fft
