// Expressions are graphs without cycles. Views, iotas and numbers are their leaves, and these the
// rest.
#pragma once

#include <mutex>

#include "fusion/formula.hpp"

namespace weft::fusion {

struct PatternState;

/// An operation on operands that have the types it takes already. It never changes.
struct Node {
  /// Throws InvalidArgument if the operands' shapes do not broadcast.
  Node(Callee callee, Scalar type, std::vector<Expression> operands);
  ~Node();

  Callee callee;
  Scalar type;
  std::vector<Expression> operands;
  Shape shape{};
  /// The operations on the longest way down from it, itself included.
  std::size_t depth = 1;

  /// Set if it stands for a whole Pattern, whose arguments are its operands. It is then lowered
  /// from the start, and is never an operand itself.
  std::shared_ptr<const PatternState> pattern{};

  /// What `lower` found, or null if no kernel can take it.
  mutable std::unique_ptr<const Lowered> lowered{};
  mutable std::once_flag is_lowered{};
};

Expression make_node(Callee callee, Scalar type, std::vector<Expression> operands);

/// With a Pattern's operations in place of the node that stands for them.
Expression expanded(const Expression& expression);

/// Null for a leaf.
const Node* node_of(const Expression& expression);
std::size_t depth_of(const Expression& expression);

/// The shape that two broadcast to, by NumPy's rule, if there is one.
std::optional<Shape> common_shape(const Shape& a, const Shape& b);

}  // namespace weft::fusion
