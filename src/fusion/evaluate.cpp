#include "fusion/evaluate.hpp"

#include <algorithm>
#include <unordered_map>

#include <fmt/core.h>

#include "fusion/kernel.hpp"
#include "fusion/node.hpp"
#include "runtime/queue.hpp"

namespace weft::fusion {
namespace {

Event execute_lowered(Queue& queue, dispatch::Call call, Lowered lowered, const View& output) {
  lowered.views[max_inputs] = &output;
  call.views = lowered.views;
  call.scalars = lowered.scalars;
  call.code[0] = lowered.formula;
  return execute(queue, call);
}

/// Rebuilds an expression from its leaves up, and assigns an operand to a temporary wherever an
/// operation would no longer fit a kernel. So a loop that built it gives the same few formulas
/// again and again. Nothing here recurses.
class Splitter {
 public:
  using Store = std::function<View(const Expression&)>;

  Splitter(std::size_t input_limit, Store store)
      : input_limit_{input_limit}, store_{std::move(store)} {}

  Expression shrink(const Node& root) {
    count_uses(root);
    std::vector<const Node*> path{&root};
    while (true) {
      const Node& node = *path.back();
      if (const Node* operand = next_operand(node)) {
        path.push_back(operand);
        continue;
      }
      const Expression rebuilt = rebuild(node);
      path.pop_back();
      if (path.empty()) return rebuilt;
      parts_.at(&node).rebuilt = rebuilt;
    }
  }

 private:
  struct Part {
    std::size_t uses_left = 0;
    std::optional<Expression> rebuilt{};
  };

  void count_uses(const Node& root) {
    for (std::vector<const Node*> pending{&root}; !pending.empty();) {
      const Node& node = *pending.back();
      pending.pop_back();
      for (const Expression& operand : node.operands) {
        const Node* used = node_of(operand);
        if (used != nullptr && parts_[used].uses_left++ == 0) pending.push_back(used);
      }
    }
  }

  /// The deepest that is not rebuilt yet. That order keeps few temporaries alive at once.
  const Node* next_operand(const Node& node) const {
    const Node* next = nullptr;
    for (const Expression& operand : node.operands) {
      const Node* candidate = node_of(operand);
      if (candidate == nullptr || parts_.at(candidate).rebuilt) continue;
      if (next == nullptr || candidate->depth > next->depth) next = candidate;
    }
    return next;
  }

  const Expression& current(const Expression& operand) const {
    const Node* node = node_of(operand);
    return node != nullptr ? parts_.at(node).rebuilt.value() : operand;
  }

  Expression rebuild(const Node& node) {
    while (true) {
      std::vector<Expression> operands;
      operands.reserve(node.operands.size());
      for (const Expression& operand : node.operands) operands.push_back(current(operand));
      const Expression rebuilt = make_node(node.callee, node.type, std::move(operands));
      if (fits(rebuilt, input_limit_)) {
        release_operands(node);
        return rebuilt;
      }
      store_deepest_operand(node);
    }
  }

  void store_deepest_operand(const Node& node) {
    const Expression& deepest = *std::ranges::max_element(
        node.operands, {}, [&](const Expression& operand) { return depth_of(current(operand)); });
    if (depth_of(current(deepest)) == 0) {
      throw InvalidArgument{
          fmt::format("{} has more arguments than a kernel takes: {} arrays and {} numbers",
                      node.callee.name(), input_limit_, dispatch::max_scalars),
          "make two functions of it"};
    }
    parts_.at(node_of(deepest)).rebuilt = store_(current(deepest));
  }

  /// A temporary goes back to the pool with the last part that reads it.
  void release_operands(const Node& node) {
    for (const Expression& operand : node.operands) {
      const Node* used = node_of(operand);
      if (used != nullptr && --parts_.at(used).uses_left == 0) parts_.erase(used);
    }
  }

  std::size_t input_limit_;
  Store store_;
  std::unordered_map<const Node*, Part> parts_;
};

/// For a part of an expression that goes through the shape `whole`. With iotas it has each of that
/// shape's axes, so that they keep their numbers.
Shape temporary_shape(const Expression& part, const Shape& whole) {
  const Lowered lowered = lower(part).value();
  const Formula& formula = Formula::of(lowered.formula);
  const Shape own = part.shape();
  if (formula.iota_axes.empty()) return own;
  require_iota_axes(formula, whole);
  Shape shape = whole;
  for (std::size_t back = 1; back <= whole.rank(); ++back)
    shape[whole.rank() - back] = back <= own.rank() ? own[own.rank() - back] : 1;
  for (const std::size_t axis : formula.iota_axes) shape[axis] = whole[axis];
  return shape;
}

}  // namespace

Shape shape_of(const dispatch::Problem& problem) {
  Shape shape;
  for (const dispatch::Operand& input : Formula::in(problem).inputs_in(problem))
    shape = common_shape(shape, input.layout.shape).value();
  return shape;
}

void require_iota_axes(const Formula& formula, const Shape& shape) {
  for (const std::size_t axis : formula.iota_axes) {
    if (axis < shape.rank()) continue;
    throw InvalidArgument{
        fmt::format("iota({0}): the shape {1} has no axis {0}", axis, to_string(shape)),
        "it counts along an axis of evaluate's output, or of the arrays that are reduced"};
  }
}

std::string needs_types(const dispatch::Problem& problem, const DeviceInfo& device) {
  const auto& instructions = Formula::in(problem).instructions;
  const bool needs_fp64 = std::ranges::count(instructions, Scalar::f64, &Instruction::type) > 0;
  return needs_fp64 && !device.has_fp64 ? "the device has no f64" : "";
}

std::string needs_types_and_cpu(const dispatch::Problem& problem, const DeviceInfo& device) {
  const std::string why = dispatch::needs_cpu(problem, device);
  return why.empty() ? needs_types(problem, device) : why;
}

Event evaluate(Queue& queue, const dispatch::Call& call, const dispatch::Operation& assign,
               const Expression& expression, const Shape& shape, const View& output) {
  const std::size_t input_limit = inputs_of_a_kernel(queue.device().info());
  if (const auto lowered = lower(expression, input_limit))
    return execute_lowered(queue, call, *lowered, output);

  runtime::Sequence launches{*queue.state()};
  const auto launch = [&](const dispatch::Call& part_call, const Expression& part, const View& to) {
    launches.add([&] { return execute_lowered(queue, part_call, lower(part).value(), to); });
  };
  const dispatch::Call store{.operation = assign, .views = {}, .variant = call.variant};
  Splitter splitter{input_limit, [&](const Expression& part) {
                      const Shape own = temporary_shape(part, shape);
                      const std::size_t count = Layout::packed(own).count();
                      View temporary{queue.allocate(Type::of(part.type()), count), own};
                      launch(store, part, temporary);
                      return temporary;
                    }};
  const Expression whole = expanded(expression);
  launch(call, splitter.shrink(*node_of(whole)), output);
  return launches.finish();
}

}  // namespace weft::fusion
