#include "graph/passes/elementwise.hpp"

#include <algorithm>

#include "fusion/node.hpp"
#include "graph/passes/pass.hpp"

namespace weft::graph {
namespace {

Elementwise of_expression(const Expression& expression, std::vector<Region> inputs,
                          const Region& output) {
  return {fusion::lower(expression).value().formula, std::move(inputs), {}, output};
}

}  // namespace

Expression Elementwise::expression(const std::function<Expression(const Region&)>& input) const {
  std::vector<Expression> values;
  values.reserve(inputs.size());
  for (const Region& region : inputs) values.push_back(input(region));
  return fusion::raise(code(), values, numbers);
}

bool is_arithmetic(const Command& command) {
  return command.is("evaluate") || command.is("add");
}

bool is_elementwise(const Command& command) {
  if (const auto* copy = std::get_if<Copy>(&command.work))
    return copy->from.region().type() == copy->to.region().type();
  return is_arithmetic(command) || command.is("copy");
}

Elementwise as_elementwise(const Command& command) {
  if (command.is("evaluate") || command.is("reduce")) {
    const SuiteCall& call = *command.call();
    Elementwise own{call.key.problem.code[0], {}, call.scalars, call.region(fusion::max_inputs)};
    while (own.inputs.size() < own.code().count(fusion::Instruction::Kind::input))
      own.inputs.push_back(call.region(own.inputs.size()));
    return own;
  }
  const std::vector<Effect> effects = command.effects();
  const Region &first = effects.front().region, &output = effects.back().region;
  const View input = fusion::placeholder(0, first.type());
  if (!command.is("add")) return of_expression(input, {first}, output);
  return of_expression(input + fusion::placeholder(1, first.type()), {first, effects[1].region},
                       output);
}

Expression stored_as(const Expression& values, Scalar type) {
  if (values.type() == type) return values;
  return fusion::make_node({&fusion::find_primitive("cast", 1)}, type, {values});
}

Expression Leaves::of(const Region& region) {
  const auto found = std::ranges::find(regions_, region);
  const auto number = static_cast<std::size_t>(found - regions_.begin());
  if (found == regions_.end()) regions_.push_back(region);
  return fusion::placeholder(number, region.type());
}

Elementwise Leaves::lower(const Expression& expression, const Region& output,
                          std::size_t inputs) const {
  const std::optional<fusion::Lowered> lowered = fusion::lower(expression, inputs);
  if (!lowered) throw InvalidArgument{"together they are too much for one kernel"};
  Elementwise whole{lowered->formula, {}, lowered->scalars, output};
  for (const View* view : lowered->views) {
    if (view != nullptr) whole.inputs.push_back(regions_.at(view->layout().offset));
  }
  return whole;
}

}  // namespace weft::graph
