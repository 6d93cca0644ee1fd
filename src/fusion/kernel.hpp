// The host's side of <weft/ops/common/fusion.cl>.
#pragma once

#include "dispatch/plan.hpp"
#include "fusion/formula.hpp"
#include "kernels/common.hpp"

namespace weft::fusion {

/// How many inputs leave room among a kernel's parameters for all else that it takes.
std::size_t inputs_of_a_kernel(const DeviceInfo& device);

/// A dimension of the space that a kernel walks.
struct Dimension {
  std::size_t size = 1;
  /// Each input's, then each iota's, and at `max_inputs` the output's. An iota is the place in an
  /// array whose strides are 1 along its axis and 0 along the others.
  std::array<std::size_t, dispatch::max_operands> strides{};

  std::size_t output_stride() const { return strides[max_inputs]; }
};

/// The fastest-varying dimension comes first.
using Walk = std::vector<Dimension>;

/// The same order in as few dimensions as can be, but at least one.
Walk merged(const Walk& walk);

/// Which processor a kernel is shaped for.
enum class Target { gpu, cpu };

/// A formula with its inputs, as a kernel sees it.
struct Fused {
  const Formula& formula;
  std::span<const dispatch::Operand> inputs;
  /// The type that the formula's values are cast for.
  Scalar type;
  Target target;
  /// The elements of a vector: 2, 4, 8 or 16.
  std::size_t vector_width;

  /// The size of the widest input's elements, and at least 1.
  static std::size_t widest(std::span<const dispatch::Operand> inputs);

  /// Through `shape` in row-major order. The inputs and the output are broadcast to it.
  Walk walk_through(const Shape& shape, const Layout& output) const;

  /// Whether each whole vector along the first dimension is one access, for an operand or for all
  /// inputs.
  bool is_packed(const Walk& walk, std::size_t operand, std::size_t offset) const;
  bool are_inputs_packed(const Walk& walk) const;

  /// A step with the formula's source. It has no kernel or geometry yet.
  dispatch::Step step(std::string file) const;
  /// `depth` is a dimension besides the walk's, for the kernel to loop over.
  kernels::FusionParameters parameters(const Walk& walk,
                                       const std::optional<Dimension>& depth = {}) const;
};

/// The components of a vector, where the widest element has so many bytes.
std::size_t plan_vector_width(Target target, std::size_t element_bytes, dispatch::Planner& planner);

/// The plan for `output = formula`, whose inputs are the problem's first operands.
dispatch::Plan plan_elementwise(const Formula& formula, const dispatch::Problem& problem,
                                dispatch::OperandAt output, Target target,
                                dispatch::Planner& planner);

}  // namespace weft::fusion
