// What softmax and the norms have in common: each summarises sets of numbers, and scales each
// number by its set's summary. Their kernels are those of <weft/ops/common/rows/kernels.cl>.
#pragma once

#include <optional>

#include "dispatch/operation.hpp"
#include "ops/common/nvidia/nvidia.hpp"
#include "ops/common/rows/steps.hpp"

namespace weft::ops::rows {

/// The operands that all of them start with. Softmax has x alone.
inline constexpr std::size_t x_operand = 0, weight_operand = 1, bias_operand = 2;
inline constexpr dispatch::ScalarAt epsilon_scalar{0};

struct Normalization {
  std::string_view name;
  std::string_view file;
  /// x, its vectors of parameters, then y, and maybe vectors of results.
  std::span<const std::string_view> operands;
  std::size_t y_operand;
  /// Whether a set is a channel, the second dimension, rather than a row along the last.
  bool by_channel = false;

  void validate(const dispatch::Problem& problem) const;

  /// The entries that a vector has: one for each channel, or for each column.
  std::size_t vector_length(const Shape& shape) const {
    return shape[by_channel ? 1 : shape.rank() - 1];
  }
};

/// The variants of an operation, for a function that plans it from its steps.
template <const Normalization& rule, dispatch::Plan (*plan)(const dispatch::Problem&, const Steps&)>
struct Variants {
  template <MakeSteps& make>
  static dispatch::Plan plan_with(const dispatch::Problem& problem, dispatch::Planner& planner) {
    return plan(problem, *make(rule, problem, planner));
  }
  static constexpr dispatch::Variant nvidia{"nvidia", ops::nvidia::needs_ptx,
                                            plan_with<nvidia_steps>};
  static constexpr dispatch::Variant cpu{"cpu", dispatch::needs_cpu, plan_with<cpu_steps>};
  static constexpr dispatch::Variant portable{"portable", dispatch::runs_anywhere,
                                              plan_with<portable_steps>};
  static constexpr std::array<const dispatch::Variant*, 3> all{&nvidia, &cpu, &portable};
};

dispatch::Plan plan_rows(const dispatch::Problem& problem, const Steps& steps);

/// An operation whose sets are rows.
template <const Normalization& rule>
constexpr dispatch::Operation operation_of() {
  return {.name = rule.name,
          .operands = rule.operands,
          .inputs = rule.y_operand,
          .works_in_place = true,
          .only_writes_outputs = true,
          .variants = Variants<rule, plan_rows>::all,
          .validate = [](const dispatch::Problem& problem) { rule.validate(problem); }};
}

/// Throws InvalidArgument unless it lies from 0 to f32's largest number.
double checked_epsilon(const Normalization& operation, double epsilon);

inline const View* view_or_null(const std::optional<View>& view) {
  return view ? &*view : nullptr;
}

}  // namespace weft::ops::rows
