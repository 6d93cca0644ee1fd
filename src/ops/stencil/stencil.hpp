#pragma once

#include <weft/ops/stencil.hpp>

#include "dispatch/operation.hpp"
#include "kernels/stencil.hpp"
#include "ops/common/movement/walk.hpp"

namespace weft::ops::stencil {

struct Options {
  Border border = Border::zero;
  bool flip = false;

  auto fields() { return std::tie(border, flip); }
};

/// A filter along one dimension of a plane.
struct Reach {
  std::size_t taps = 1;
  /// From one weight to the next: negative if the filter is flipped.
  std::int64_t stride = 0;
  /// How many taps lie before the output's own place.
  std::size_t before = 0;
};

/// A problem as the kernels see it: planes of columns and rows, with a filter of two dimensions.
struct Planes {
  /// Its columns are whichever dimension of the plane runs faster in the output.
  movement::Walk walk;
  Reach across, down;
  /// The place of the weight that comes first.
  std::size_t filter_offset = 0;
  Scalar type;
  Border border;

  explicit Planes(const dispatch::Problem& problem);

  kernels::StencilParameters parameters() const;
  /// The plan of one step, which gets its type.
  dispatch::Plan plan_of(dispatch::Step step) const;
};

dispatch::Plan plan_cpu(const dispatch::Problem& problem, dispatch::Planner& planner);
std::string why_not_portable(const dispatch::Problem& problem, const DeviceInfo& device);
dispatch::Plan plan_portable(const dispatch::Problem& problem, dispatch::Planner& planner);

}  // namespace weft::ops::stencil
