// Elementwise commands as formulas, and the making of new ones from them.
#pragma once

#include <functional>

#include "fusion/formula.hpp"
#include "graph/command.hpp"

namespace weft::graph {

/// `output = formula(inputs, numbers)`. For `reduce`, the formula is what it reduces.
struct Elementwise {
  dispatch::CodeRef formula;
  std::vector<Region> inputs;
  dispatch::Scalars numbers;
  Region output;

  const fusion::Formula& code() const { return fusion::Formula::of(formula); }
  /// With whatever stands for each input.
  Expression expression(const std::function<Expression(const Region&)>& input) const;
};

/// `evaluate` and `add`.
bool is_arithmetic(const Command& command);
/// Those, and copies.
bool is_elementwise(const Command& command);
/// Of such a command, or of `reduce`.
Elementwise as_elementwise(const Command& command);

/// The values as they would be after a store in that type.
Expression stored_as(const Expression& values, Scalar type);

/// Gives regions the placeholders that stand for them in an expression.
class Leaves {
 public:
  Expression of(const Region& region);
  /// Throws InvalidArgument if one kernel of so many inputs cannot take the expression.
  Elementwise lower(const Expression& expression, const Region& output, std::size_t inputs) const;

 private:
  std::vector<Region> regions_;
};

}  // namespace weft::graph
