// A transform as passes over memory, which each variant carries out in its own way. The kernels'
// side is cl_kernels/ops/fft/pass.cl.
#pragma once

#include <functional>

#include "dispatch/plan.hpp"
#include "kernels/fft.hpp"
#include "ops/fft/factors.hpp"

namespace weft::ops::fft {

/// As FORM_* in pass.cl.
enum class Form { complex, real, half_spectrum, untangled };

/// What a pass reads or writes. Strides count in real numbers.
struct End {
  dispatch::Memory memory{};
  std::size_t offset = 0;
  /// From one position to the next, and from a real part to its imaginary part.
  std::size_t stride = 0, part_stride = 0;
  /// Later positions are read as zeros, or not written.
  std::size_t count = 0;
  Form form = Form::complex;
  bool chirps = false;
  /// The product of the lengths of the transform's earlier passes.
  std::size_t span = 1;
};

/// A dimension along which a pass's lines lie.
struct Dimension {
  std::size_t size = 1;
  std::size_t from_stride = 0, to_stride = 0;
  bool is_columns = false;
};

struct Pass {
  Scalar type;
  /// A sequence is cut into `columns` lines of `length` points.
  std::size_t length = 1, columns = 1;
  End from{}, to{};
  /// The fastest first. There is at least one.
  std::vector<Dimension> dimensions{};
  /// Bluestein's tables. With a spectrum, the pass ends one transform and begins the next.
  dispatch::Memory chirp{}, spectrum{};
  bool conjugates_input = false, conjugates_output = false;
  double scale = 1;

  std::size_t lines() const;
  bool convolves() const { return !std::holds_alternative<std::nullptr_t>(spectrum); }
  /// Whether neighbouring lines lie closer together than a line's own points.
  bool reads_across() const;
  bool writes_across() const;
  /// Whether each complex number can be moved as one aligned vector.
  bool reads_pairs() const;
  bool writes_pairs() const;

  kernels::PassParameters parameters(dispatch::Memory twiddles) const;
  kernels::UntangleParameters untangle_parameters() const;
  kernels::Pass sizes() const;
  kernels::Lines lines_record() const;
};

/// What a variant can do in one pass.
struct PassEngine {
  /// Lengths with a larger prime factor go through Bluestein's algorithm.
  std::size_t largest_prime;
  /// The most points in a line: if they are neighbours in memory, if the lines are, and if the
  /// sequence takes several passes anyway.
  std::size_t longest_along, longest_across, longest_of_several;
  /// A batch goes by in pieces whose scratch memory is about this large, if it can.
  std::size_t scratch_bytes;
  /// Adds a step, and the tables that only it needs.
  std::function<void(dispatch::Plan&, const Pass&)> add_pass;
  /// Adds one that untangles the results of a real transform in place, at the pass's `to`. Each of
  /// its columns stands for so many pairs of entries.
  std::function<void(dispatch::Plan&, const Pass&)> add_untangling;
  std::size_t untangled_at_once = 1;
};

dispatch::Plan plan_passes(const dispatch::Problem& problem, const dispatch::Planner& planner,
                           const PassEngine& engine);

}  // namespace weft::ops::fft
