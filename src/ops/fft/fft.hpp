#pragma once

#include <vector>

#include <weft/ops/fft.hpp>

#include "dispatch/operation.hpp"

namespace weft::ops::fft {

enum class Kind { fft, ifft, rfft, irfft };

std::string_view name_of(Kind kind);

struct Options {
  Kind kind = Kind::fft;
  /// The axis that was listed last, and a bit for each of the others.
  std::size_t last_axis = 0;
  std::size_t other_axes = 0;
  FftNorm norm = FftNorm::backward;

  auto fields() { return std::tie(kind, last_axis, other_axes, norm); }

  bool is_inverse() const { return kind == Kind::ifft || kind == Kind::irfft; }
  bool is_real() const { return kind == Kind::rfft || kind == Kind::irfft; }
  /// In ascending order, but for the last.
  std::vector<std::size_t> axes() const;
};

/// Twice this still leaves Bluestein's convolution within 32 bits.
inline constexpr std::size_t max_length = std::size_t{1} << 30;

/// Throws InvalidArgument unless the axes are distinct ones of an input of this shape.
Options options_for(Kind kind, const Shape& x, const FftOptions& options);

/// The shape of the signal, without the pairs: of the real operand, if there is one.
Shape signal_shape(const dispatch::Problem& problem);

dispatch::Plan plan_cpu(const dispatch::Problem& problem, dispatch::Planner& planner);
dispatch::Plan plan_portable(const dispatch::Problem& problem, dispatch::Planner& planner);

}  // namespace weft::ops::fft
