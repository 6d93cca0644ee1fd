#include <weft/pattern.hpp>

#include <algorithm>

#include <fmt/core.h>
#include <weft/error.hpp>

#include "fusion/node.hpp"

namespace weft {
namespace fusion {

struct PatternState {
  std::vector<Pattern::Parameter> parameters;
  Pattern::Body body;
  /// Nothing if no kernel can take it.
  std::optional<Abstraction> lowered{};
};

namespace {

/// A truth would yield to the type of what it meets.
Expression body_for(const PatternState& pattern, std::span<const Expression> arguments) {
  const Expression result = pattern.body(arguments);
  return cast(result, result.type());
}

void check_arguments(const PatternState& pattern, std::span<Expression> arguments) {
  if (arguments.size() != pattern.parameters.size()) {
    throw InvalidArgument{fmt::format("a Pattern of {} parameters was given {} arguments",
                                      pattern.parameters.size(), arguments.size())};
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto [type, is_number] = pattern.parameters[i];
    const Expression::State& given = arguments[i].state();
    if (is_number && std::holds_alternative<detail::Constant>(given)) {
      arguments[i] = cast(arguments[i], type);
    } else if (is_number || !std::holds_alternative<View>(given) || arguments[i].type() != type) {
      throw InvalidArgument{fmt::format("argument {} of a Pattern must be a {} of {}", i,
                                        is_number ? "host number" : "view", to_string(type))};
    }
  }
}

}  // namespace

Expression expanded(const Expression& expression) {
  const Node* node = node_of(expression);
  return node != nullptr && node->pattern ? body_for(*node->pattern, node->operands) : expression;
}

}  // namespace fusion

Pattern::Pattern(std::vector<Parameter> parameters, Body body)
    : Handle{[&] {
        fusion::PatternState state{std::move(parameters), std::move(body)};
        std::vector<Expression> placeholders;
        std::vector<bool> are_numbers;
        for (const auto& [type, is_number] : state.parameters) {
          placeholders.emplace_back(fusion::placeholder(placeholders.size(), type));
          are_numbers.push_back(is_number);
        }
        state.lowered = fusion::abstract(fusion::body_for(state, placeholders), are_numbers);
        return std::make_shared<const fusion::PatternState>(std::move(state));
      }()} {}

Expression Pattern::operator()(std::vector<Expression> arguments) const {
  fusion::check_arguments(*state(), arguments);
  if (!state()->lowered) return fusion::body_for(*state(), arguments);
  const auto& [formula, inputs, numbers] = *state()->lowered;

  static constexpr fusion::Primitive applied{"a Pattern", 0, fusion::Primitive::Rule::cast};
  const auto node = std::make_shared<fusion::Node>(
      fusion::Callee{&applied}, fusion::Formula::of(formula).type(), std::move(arguments));
  auto lowered = std::make_unique<fusion::Lowered>(fusion::Lowered{formula});
  for (std::size_t i = 0; i < inputs.size(); ++i)
    lowered->views[i] = &std::get<View>(node->operands[inputs[i]].state());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const auto* argument = std::get_if<std::size_t>(&numbers[i]);
    lowered->scalars[i] =
        argument != nullptr
            ? fusion::number_of(std::get<detail::Constant>(node->operands[*argument].state()))
            : std::get<dispatch::Number>(numbers[i]);
  }
  node->pattern = state();
  node->lowered = std::move(lowered);
  return Expression{std::in_place, node};
}

}  // namespace weft
