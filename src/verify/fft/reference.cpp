// The reference shares no arithmetic with the operation: it is the radix-2 algorithm in place, with
// Bluestein's for every other length.
#include "verify/fft/reference.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <numbers>

#include <fmt/format.h>

#include "ops/fft/fft.hpp"

namespace weft::verify::fft {
namespace {

using ops::fft::Kind;
using Complex = std::complex<long double>;
using Points = std::vector<Complex>;

/// Beyond the first transform of a batch, about this many points are checked.
constexpr std::size_t checked_points = 1 << 18;

Complex turned_back(std::uint64_t numerator, std::uint64_t denominator) {
  return std::polar(1.0L,
                    -2 * std::numbers::pi_v<long double> * (numerator % denominator) / denominator);
}

/// The forward transform of one length.
class Dft {
 public:
  explicit Dft(std::size_t length)
      : roots_((std::has_single_bit(length) ? length : std::bit_ceil(2 * length)) / 2) {
    const std::size_t padded = 2 * roots_.size();
    for (std::size_t k = 0; k < roots_.size(); ++k) roots_[k] = turned_back(k, padded);
    if (std::has_single_bit(length)) return;
    filter_.resize(padded);
    for (std::uint64_t j = 0; j < length; ++j) {
      chirp_.push_back(turned_back(j * j, 2 * length));
      filter_[j] = filter_[(padded - j) % padded] =
          std::conj(chirp_[j]) / static_cast<long double>(padded);
    }
    radix2(filter_);
  }

  void operator()(Points& x) const {
    if (chirp_.empty()) return radix2(x);
    for (std::size_t j = 0; j < x.size(); ++j) x[j] *= chirp_[j];
    x.resize(filter_.size());
    radix2(x);
    for (std::size_t k = 0; k < x.size(); ++k) x[k] = std::conj(x[k] * filter_[k]);
    radix2(x);
    x.resize(chirp_.size());
    for (std::size_t k = 0; k < x.size(); ++k) x[k] = std::conj(x[k]) * chirp_[k];
  }

 private:
  void radix2(Points& x) const {
    const std::size_t n = x.size();
    for (std::size_t i = 1, reversed = 0; i < n; ++i) {
      reversed ^= n - (n >> (std::countr_zero(i) + 1));
      if (i < reversed) std::swap(x[i], x[reversed]);
    }
    for (std::size_t half = 1, step = n / 2; half < n; half *= 2, step /= 2) {
      for (std::size_t first = 0; first < n; first += 2 * half) {
        for (std::size_t k = 0; k < half; ++k) {
          const Complex odd = x[first + half + k] * roots_[k * step];
          x[first + half + k] = x[first + k] - odd;
          x[first + k] += odd;
        }
      }
    }
  }

  Points roots_, chirp_, filter_;
};

/// One transform of a case's batch at a time.
class Checker {
 public:
  explicit Checker(const dispatch::Problem& problem)
      : options_{problem.options.as<ops::fft::Options>()},
        axes_{options_.axes()},
        batch_{ops::fft::signal_shape(problem)} {
    for (const std::size_t axis : axes_) {
      lengths_ = lengths_.with(lengths_.rank(), batch_[axis]);
      dfts_.emplace_back(std::exchange(batch_[axis], 1));
    }
  }

  std::size_t points() const { return Layout::packed(lengths_).count(); }
  std::size_t transforms() const { return Layout::packed(batch_).count(); }

  std::string check(std::size_t transform, const HostArray& x, const HostArray& y) const {
    const Shape origin = dispatch::index_of(transform, batch_);
    const Points exact = transformed(x, origin);
    long double energy = 0, error = 0, worst = 0;
    std::size_t worst_point = 0, count = 0;
    for (std::size_t point = 0; point < exact.size(); ++point) {
      if (options_.kind == Kind::rfft && is_mirrored(point)) continue;
      const long double squared =
          std::norm(value_at(y, options_.kind == Kind::irfft, origin, point) - exact[point]);
      if (!(squared <= worst) && !std::isnan(worst)) worst = squared, worst_point = point;
      energy += std::norm(exact[point]), error += squared, ++count;
    }
    // In the mean, errors grow no faster than the logarithm. A single one may stand out by a
    // little, or by the roundings of its own size.
    const long double roundoff =
        unit_roundoff(y.operand().type) + 4 * std::numeric_limits<long double>::epsilon();
    const long double bound = roundoff * (3 + std::log2(static_cast<double>(points())) / 2);
    const long double typical = std::sqrt(energy / count);
    if (std::sqrt(error) <= bound * std::sqrt(energy) &&
        std::sqrt(worst) <= bound * (6 * typical + std::abs(exact[worst_point])))
      return {};
    const Complex found = value_at(y, options_.kind == Kind::irfft, origin, worst_point);
    return fmt::format(
        "y[{}] is {} + {}i, but should be {} + {}i; that transform's relative error is {:.2g}, and "
        "may be {:.2g}",
        fmt::join(index_at(origin, worst_point), ", "), static_cast<double>(found.real()),
        static_cast<double>(found.imag()), static_cast<double>(exact[worst_point].real()),
        static_cast<double>(exact[worst_point].imag()),
        static_cast<double>(std::sqrt(error / energy)), static_cast<double>(bound));
  }

 private:
  std::size_t last_length() const { return lengths_[lengths_.rank() - 1]; }
  /// Whether a real signal's spectrum leaves it out.
  bool is_mirrored(std::size_t point) const { return point % last_length() > last_length() / 2; }

  Shape index_at(Shape origin, std::size_t point) const {
    const Shape within = dispatch::index_of(point, lengths_);
    for (std::size_t i = 0; i < axes_.size(); ++i) origin[axes_[i]] = within[i];
    return origin;
  }

  Complex value_at(const HostArray& array, bool is_real, const Shape& origin,
                   std::size_t point) const {
    const Shape index = index_at(origin, point);
    if (is_real) return array[index];
    return {array[index.with(index.rank(), 0)], array[index.with(index.rank(), 1)]};
  }

  /// In row-major order of the axes as they are listed.
  Points transformed(const HostArray& x, const Shape& origin) const {
    Points values(points());
    for (std::size_t point = 0; point < values.size(); ++point) {
      if (options_.kind == Kind::irfft && is_mirrored(point)) continue;
      const Complex value = value_at(x, options_.kind == Kind::rfft, origin, point);
      values[point] = options_.is_inverse() ? std::conj(value) : value;
    }
    const Shape strides = Layout::packed(lengths_).strides;
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      const std::size_t n = lengths_[i], stride = strides[i];
      Points line(n);
      for (std::size_t number = 0; number < values.size() / n; ++number) {
        Complex* first = &values[number / stride * stride * n + number % stride];
        for (std::size_t j = 0; j < n; ++j) line[j] = first[j * stride];
        if (options_.kind == Kind::irfft && i + 1 == axes_.size()) {
          for (std::size_t j = n / 2 + 1; j < n; ++j) line[j] = std::conj(line[n - j]);
        }
        dfts_[i](line);
        for (std::size_t j = 0; j < n; ++j) first[j * stride] = line[j];
      }
    }
    const auto n = static_cast<long double>(points());
    const FftNorm dividing = options_.is_inverse() ? FftNorm::backward : FftNorm::forward;
    const long double divisor = options_.norm == FftNorm::ortho ? std::sqrt(n)
                                : options_.norm == dividing     ? n
                                                                : 1;
    for (Complex& value : values) {
      if (options_.is_inverse()) value.imag(options_.kind == Kind::irfft ? 0 : -value.imag());
      value /= divisor;
    }
    return values;
  }

  ops::fft::Options options_;
  std::vector<std::size_t> axes_;
  /// The signal's shape, with 1 for each axis.
  Shape batch_;
  Shape lengths_{};
  std::vector<Dft> dfts_;
};

}  // namespace

std::string verify_outputs(const Case& test_case, std::span<const HostArray> before,
                           std::span<const HostArray> after) {
  if (const auto place = after[1].find_nan()) {
    return fmt::format(
        "entry {} of the buffer of 'y' is NaN: it was not written, or came from outside 'x'",
        *place);
  }
  const Checker checker{test_case.problem};
  const std::size_t transforms = checker.transforms();
  const std::size_t samples = std::min(transforms, 1 + checked_points / checker.points());
  for (std::size_t i = 0; i < samples; ++i) {
    const std::size_t from_end = samples == transforms || i == 0 ? i
                                 : i == 1                        ? transforms - 1
                                                                 : scramble(i) % transforms;
    std::string wrong = checker.check(transforms - 1 - from_end, before[0], after[1]);
    if (!wrong.empty()) return wrong;
  }
  return {};
}

}  // namespace weft::verify::fft
