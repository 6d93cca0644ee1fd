#include "fusion/node.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <weft/error.hpp>

namespace weft::fusion {
namespace {

using SharedNode = std::shared_ptr<const Node>;

/// Up to this depth, destructors may simply call each other.
constexpr std::size_t max_recursion = 32;

}  // namespace

Node::Node(Callee callee, Scalar type, std::vector<Expression> operands)
    : callee{std::move(callee)}, type{type}, operands{std::move(operands)} {
  for (const Expression& operand : this->operands) {
    const auto both = common_shape(shape, operand.shape());
    if (!both) {
      throw InvalidArgument{
          fmt::format("{}: the shapes {} and {} do not broadcast", this->callee.name(),
                      to_string(shape), to_string(operand.shape())),
          "from the last dimension on, the sizes must be the same, or one of them 1"};
    }
    shape = *both;
    depth = std::max(depth, depth_of(operand) + 1);
  }
}

// A long chain would overflow the stack. So each node's operands are held here while it dies.
Node::~Node() {
  if (depth <= max_recursion) return;
  std::vector<SharedNode> held;
  const auto hold_operands = [&](const Node& node) {
    for (const Expression& operand : node.operands) {
      if (const auto* shared = std::get_if<SharedNode>(&operand.state())) held.push_back(*shared);
    }
  };
  hold_operands(*this);
  operands.clear();
  while (!held.empty()) {
    const SharedNode node = std::move(held.back());
    held.pop_back();
    if (node.use_count() == 1) hold_operands(*node);
  }
}

Expression make_node(Callee callee, Scalar type, std::vector<Expression> operands) {
  for (Expression& operand : operands) {
    if (const Node* node = node_of(operand); node != nullptr && node->pattern)
      operand = expanded(operand);
  }
  return Expression{std::in_place,
                    std::make_shared<const Node>(std::move(callee), type, std::move(operands))};
}

const Node* node_of(const Expression& expression) {
  const auto* shared = std::get_if<SharedNode>(&expression.state());
  return shared != nullptr ? shared->get() : nullptr;
}

std::size_t depth_of(const Expression& expression) {
  const Node* node = node_of(expression);
  return node != nullptr ? node->depth : 0;
}

std::optional<Shape> common_shape(const Shape& a, const Shape& b) {
  const Shape& shorter = a.rank() < b.rank() ? a : b;
  Shape common = a.rank() < b.rank() ? b : a;
  for (std::size_t i = 0; i < shorter.rank(); ++i) {
    std::size_t& size = common[common.rank() - shorter.rank() + i];
    if (size == 1) size = shorter[i];
    if (shorter[i] != size && shorter[i] != 1) return std::nullopt;
  }
  return common;
}

}  // namespace weft::fusion
