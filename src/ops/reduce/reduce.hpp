#pragma once

#include "dispatch/operation.hpp"
#include "fusion/kernel.hpp"
#include "ops/common/operator.hpp"

namespace weft::ops::reduce {

struct Options {
  std::optional<std::size_t> axis{};
  /// Whether the result is where the operator's choice lies, rather than its value.
  bool finds_index = false;

  auto fields() { return std::tie(axis, finds_index); }
};

/// A problem by its parts.
struct Reduction : Options {
  explicit Reduction(const dispatch::Problem& problem);

  /// The elements that make one result.
  std::size_t length() const { return axis ? shape[*axis] : Layout::packed(shape).count(); }

  const fusion::Formula& formula;
  std::span<const dispatch::Operand> inputs;
  const OperatorCode& op;
  const dispatch::Operand& result;
  /// The expression's.
  Shape shape;
};

dispatch::Plan plan(const dispatch::Problem& problem, fusion::Target target,
                    dispatch::Planner& planner);

}  // namespace weft::ops::reduce
