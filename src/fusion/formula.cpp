#include "fusion/formula.hpp"

#include <algorithm>
#include <array>

#include <weft/error.hpp>

#include "base/destroyed_last.hpp"
#include "fusion/node.hpp"

namespace weft::fusion {
namespace {

using InstructionKind = Instruction::Kind;

/// As "f32 x;f32 n;f32 operator* 0 1;".
std::string signature_of(std::span<const Instruction> instructions) {
  std::string text;
  for (const auto& [kind, type, callee, operands, axis] : instructions) {
    text.append(to_string(type)).append(" ");
    switch (kind) {
      case InstructionKind::input: text += 'x'; break;
      case InstructionKind::iota: text.append("i").append(std::to_string(axis)); break;
      case InstructionKind::number: text += 'n'; break;
      case InstructionKind::operation: text += callee.name(); break;
    }
    if (callee.function) text.append("@").append(callee.function->digest);
    if (callee.literal) text.append("=").append(std::to_string(*callee.literal));
    for (const std::size_t operand : operands) text.append(" ").append(std::to_string(operand));
    text += ';';
  }
  return text;
}

bool is_same_view(const View& a, const View& b) {
  return a.buffer().state() == b.buffer().state() && a.type() == b.type() &&
         a.layout() == b.layout();
}

Instruction iota_instruction(std::size_t axis) {
  return {.kind = InstructionKind::iota, .type = iota_type, .axis = axis};
}

/// Lists an expression's values, operands first. Each view, iota and operation comes once, however
/// often it is used. Equal numbers stay apart, so that no value changes the formula.
class Listing {
 public:
  Listing(const Expression& expression, std::size_t input_limit) : input_limit_{input_limit} {
    is_whole_ = depth_of(expression) <= max_operations && add(expression);
  }

  /// False if it stopped at one of a kernel's limits.
  bool is_whole() const { return is_whole_; }

  Lowered finish() && {
    Lowered lowered{{std::make_shared<const Formula>(std::move(instructions_))}};
    for (std::size_t i = 0; i < views_.size(); ++i) lowered.views[i] = views_[i].first;
    std::ranges::copy(numbers_, lowered.scalars.begin());
    return lowered;
  }

  std::optional<Abstraction> finish(const std::vector<bool>& are_numbers) && {
    Abstraction made;
    auto view = views_.begin();
    auto number = numbers_.begin();
    for (Instruction& instruction : instructions_) {
      if (instruction.kind == InstructionKind::number) made.numbers.emplace_back(*number++);
      if (instruction.kind != InstructionKind::input) continue;
      const View& input = *view++->first;
      const std::size_t index = input.layout().offset;
      if (input.buffer().state() || index >= are_numbers.size())
        throw InvalidArgument{"a Pattern reads a view that is not among its parameters"};
      if (are_numbers[index]) {
        instruction.kind = InstructionKind::number;
        made.numbers.emplace_back(std::in_place_index<0>, index);
      } else {
        made.inputs.push_back(index);
      }
    }
    if (std::ssize(made.inputs) != std::count(are_numbers.begin(), are_numbers.end(), false))
      throw InvalidArgument{"a Pattern does not read all of its views"};
    if (made.inputs.size() + iotas_.size() > max_inputs ||
        made.numbers.size() > dispatch::max_scalars)
      return std::nullopt;
    made.formula = {std::make_shared<const Formula>(std::move(instructions_))};
    return made;
  }

 private:
  /// These give the value's instruction.
  using Place = std::optional<std::size_t>;

  Place add(const Expression& expression) {
    return std::visit([this](const auto& state) { return add_value(state); }, expression.state());
  }

  Place add_value(const View& view) {
    for (const auto& [known, place] : views_) {
      if (is_same_view(*known, view)) return place;
    }
    if (!has_room_for_input()) return std::nullopt;
    return views_.emplace_back(&view, append({InstructionKind::input, view.type()})).second;
  }

  Place add_value(const detail::Iota& iota) {
    for (const auto& [axis, place] : iotas_) {
      if (axis == iota.axis) return place;
    }
    if (!has_room_for_input()) return std::nullopt;
    return iotas_.emplace_back(iota.axis, append(iota_instruction(iota.axis))).second;
  }

  Place add_value(const detail::Constant& constant) {
    if (numbers_.size() == dispatch::max_scalars) return std::nullopt;
    numbers_.push_back(number_of(constant));
    return append({InstructionKind::number, constant.type});
  }

  Place add_value(const std::shared_ptr<const Node>& node) {
    for (const auto& [known, place] : nodes_) {
      if (known == node.get()) return place;
    }
    Instruction instruction{InstructionKind::operation, node->type, node->callee};
    for (const Expression& operand : node->operands) {
      const Place place = add(operand);
      if (!place) return std::nullopt;
      instruction.operands.push_back(*place);
    }
    if (nodes_.size() == max_operations) return std::nullopt;
    return nodes_.emplace_back(node.get(), append(std::move(instruction))).second;
  }

  bool has_room_for_input() const { return views_.size() + iotas_.size() < input_limit_; }

  std::size_t append(Instruction instruction) {
    instructions_.push_back(std::move(instruction));
    return instructions_.size() - 1;
  }

  std::size_t input_limit_;
  bool is_whole_;
  std::vector<Instruction> instructions_;
  std::vector<std::pair<const View*, std::size_t>> views_;
  std::vector<std::pair<std::size_t, std::size_t>> iotas_;
  std::vector<std::pair<const Node*, std::size_t>> nodes_;
  std::vector<dispatch::Number> numbers_;
};

/// The formula that is one input or one number.
template <InstructionKind kind>
dispatch::CodeRef leaf_formula(Scalar type) {
  return visit_scalar(type, []<class T>(T) {
    static const dispatch::CodeRef& formula = base::destroyed_last(dispatch::CodeRef{
        std::make_shared<const Formula>(std::vector<Instruction>{{kind, detail::scalar_of<T>()}})});
    return formula;
  });
}

dispatch::CodeRef iota_formula(std::size_t axis) {
  using Formulas = std::array<dispatch::CodeRef, Shape::max_rank>;
  static const Formulas& formulas = base::destroyed_last([] {
    Formulas made;
    for (std::size_t i = 0; i < made.size(); ++i)
      made.at(i) = {std::make_shared<const Formula>(std::vector{iota_instruction(i)})};
    return made;
  }());
  return formulas.at(axis);
}

}  // namespace

Formula::Formula(std::vector<Instruction> instructions)
    : Code{signature_of(instructions)}, instructions{std::move(instructions)} {
  for (const Instruction& instruction : this->instructions) {
    if (instruction.kind == InstructionKind::iota) iota_axes.push_back(instruction.axis);
  }
}

std::size_t Formula::count(Instruction::Kind kind) const {
  return static_cast<std::size_t>(std::ranges::count(instructions, kind, &Instruction::kind));
}

bool Formula::has_long_functions() const {
  constexpr std::array<std::string_view, 9> names{"sin",       "cos",   "tan",   "pow",  "atan2",
                                                  "operator%", "asinh", "acosh", "atanh"};
  return std::ranges::any_of(instructions, [&](const Instruction& instruction) {
    return instruction.callee.primitive != nullptr &&
           std::ranges::count(names, instruction.callee.name()) > 0;
  });
}

bool fits(const Expression& expression, std::size_t inputs) {
  return Listing{expression, inputs}.is_whole();
}

std::optional<Lowered> lower(const Expression& expression, std::size_t inputs) {
  if (const auto* view = std::get_if<View>(&expression.state()))
    return Lowered{leaf_formula<InstructionKind::input>(view->type()), {view}};
  if (const auto* iota = std::get_if<detail::Iota>(&expression.state()))
    return Lowered{iota_formula(iota->axis)};
  if (const auto* constant = std::get_if<detail::Constant>(&expression.state())) {
    return Lowered{
        leaf_formula<InstructionKind::number>(constant->type), {}, {number_of(*constant)}};
  }
  const Node& node = *node_of(expression);
  if (!node.pattern)
    std::call_once(node.is_lowered, [&] {
      if (Listing listing{expression, max_inputs}; listing.is_whole())
        node.lowered = std::make_unique<const Lowered>(std::move(listing).finish());
    });
  if (!node.lowered) return std::nullopt;
  const std::size_t iotas = Formula::of(node.lowered->formula).iota_axes.size();
  if (iotas > inputs || node.lowered->views.at(inputs - iotas) != nullptr) return std::nullopt;
  return *node.lowered;
}

std::optional<Abstraction> abstract(const Expression& expression,
                                    const std::vector<bool>& are_numbers) {
  Listing listing{expression, max_inputs + dispatch::max_scalars};
  return listing.is_whole() ? std::move(listing).finish(are_numbers) : std::nullopt;
}

dispatch::Number number_of(const detail::Constant& constant) {
  return std::visit([](auto number) { return dispatch::Number{number}; }, constant.value);
}

Expression raise(const Formula& formula, std::span<const Expression> inputs,
                 const dispatch::Scalars& numbers) {
  const auto constant = [](const dispatch::Number& number, Scalar type) {
    detail::Constant made{number.real(), type, false};
    if (const auto* whole = std::get_if<std::int64_t>(&number.argument().value))
      made.value = *whole;
    if (const auto* whole = std::get_if<std::uint64_t>(&number.argument().value))
      made.value = *whole;
    return Expression{std::in_place, made};
  };
  std::vector<Expression> values;
  std::size_t input = 0, number = 0;
  for (const auto& [kind, type, callee, operands, axis] : formula.instructions) {
    std::vector<Expression> arguments;
    arguments.reserve(operands.size());
    for (const std::size_t operand : operands) arguments.push_back(values[operand]);
    switch (kind) {
      case InstructionKind::input: values.push_back(inputs[input++]); break;
      case InstructionKind::iota: values.push_back(iota(axis)); break;
      case InstructionKind::number: values.push_back(constant(numbers.at(number++), type)); break;
      case InstructionKind::operation:
        values.push_back(make_node(callee, type, std::move(arguments)));
        break;
    }
  }
  return values.back();
}

View placeholder(std::size_t number, Scalar type) {
  return {RawBuffer{nullptr, Type::of(type)}, Shape{0}, Shape{1}, number};
}

}  // namespace weft::fusion
