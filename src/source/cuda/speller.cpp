#include "source/cuda/speller.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace weft::source::cuda {
namespace {

// A pointer whose space nothing decides is never anything but null.
std::string space_qualifier(Space space) {
  switch (space) {
    case Space::thread: return "";
    case Space::shared: return "__local ";
    case Space::constant: return "__constant ";
    default: return "__global ";
  }
}

// The part of a support function's name that says where one of its operands points.
std::string space_name(const Expression& call, std::size_t operand) {
  const Space space = call.operands[operand]->type.space->get();
  if (space == Space::constant && operand == 0)
    throw Refusal{call.at, "this writes to constant memory"};
  if (space == Space::thread && call.pattern.starts_with("weft_atomic")) {
    throw Refusal{call.at, "an atomic function needs global or shared memory"};
  }
  switch (space) {
    case Space::thread: return "private";
    case Space::shared: return "local";
    case Space::constant: return "constant";
    default: return "global";
  }
}

}  // namespace

std::string alignment_attribute(std::size_t bytes) {
  return bytes == 0 ? "" : fmt::format(" __attribute__((aligned({})))", bytes);
}

std::string Speller::declare(const Type& type, const std::string& name, Space space) {
  return std::string{base::trim(declare_part(type, name, space, false))};
}

// An object's own `const` has been checked and is dropped, so that it can be assigned later.
std::string Speller::declare_part(const Type& type, const std::string& name, Space space,
                                  bool keeps_const) {
  if (type.is_array()) {
    const std::string length = type.length == 0 ? "" : std::to_string(type.length);
    return declare_part(*type.element, fmt::format("{}[{}]", name, length), space, keeps_const);
  }
  const std::string qualifiers =
      space_qualifier(space) + (type.is_const && keeps_const ? "const " : "") +
      (type.is_volatile ? "volatile " : "") + (type.is_restrict ? "restrict " : "");
  if (!type.is_pointer()) return fmt::format("{}{} {}", qualifiers, base_name(type), name);
  const std::string pointer = "*" + qualifiers + name;
  return declare_part(*type.element, type.element->is_array() ? "(" + pointer + ")" : pointer,
                      type.space->get(), true);
}

std::string Speller::base_name(const Type& type) {
  if (!type.is_record()) return type.is_arithmetic() ? opencl_scalar_name(type) : "void";
  const Record& record = *type.record;
  if (record.is_native_vector) return record.opencl_name;
  records_.insert(record.opencl_name);
  return (record.is_union ? "union " : "struct ") + record.opencl_name;
}

std::string Speller::expression(const Expression& expression) {
  switch (expression.kind) {
    case Expression::Kind::constant: return opencl_literal(expression.value);
    case Expression::Kind::string: return opencl_literal(expression.pattern);
    case Expression::Kind::call: return call(expression);
    case Expression::Kind::variable: {
      const Variable& variable = *expression.variable;
      if (variable.storage == Variable::Storage::table) tables_.insert(&variable);
      return variable.is_handed_down() && !variable.type.is_open_array()
                 ? "(*" + variable.opencl_name() + ")"
                 : variable.opencl_name();
    }
    case Expression::Kind::list: {
      const std::string type = declare(expression.type, "");
      if (!expression.type.is_native_vector())
        return fmt::format("(({}){})", type, initializer(expression));
      return fmt::format("(({})({}))", type, fill_placeholder('*', expression));
    }
    case Expression::Kind::assignment:
      if (expression.operands[0]->space->get() == Space::constant) {
        throw Refusal{expression.at, "this writes to constant memory"};
      }
      [[fallthrough]];
    default: return fill_pattern(expression);
  }
}

std::string Speller::whole_expression(const Expression& expression) {
  const std::string text = this->expression(expression);
  const bool is_wrapped =
      expression.precedence != 0 || expression.kind == Expression::Kind::assignment;
  return is_wrapped ? text.substr(1, text.size() - 2) : text;
}

std::string Speller::initializer(const Expression& expression) {
  if (expression.kind != Expression::Kind::list || expression.type.is_native_vector()) {
    return whole_expression(expression);
  }
  const auto spell = [this](const Expression* item) { return initializer(*item); };
  const std::string designator =
      expression.field != nullptr ? fmt::format(".m_{} = ", portable_name(expression.field->name))
                                  : "";
  return "{" + designator + base::join(expression.operands, ", ", spell) + "}";
}

std::string Speller::fill_pattern(const Expression& expression) {
  std::string text;
  const std::string& pattern = expression.pattern;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '$') {
      text += fill_placeholder(pattern[++i], expression);
    } else {
      text += pattern[i];
    }
  }
  return text;
}

std::string Speller::fill_placeholder(char placeholder, const Expression& expression) {
  const auto& operands = expression.operands;
  switch (placeholder) {
    case 'u': return whole_expression(*operands[0]);
    case 'T': return declare(expression.type, "");
    case 'W': return target_.inline_ptx ? "0, 0" : "weft_lanes, weft_idle";
    case '*':
      return base::join(operands, ", ",
                        [this](const Expression* item) { return whole_expression(*item); });
    case 'S':
    case 's': return space_name(expression, placeholder == 'S' ? 0 : 1);
    default: return this->expression(*operands.at(static_cast<std::size_t>(placeholder - '0')));
  }
}

std::string Speller::call(const Expression& expression) {
  const Routine& callee = *expression.callee;
  std::vector<std::string> arguments;
  arguments.reserve(expression.operands.size());
  for (const Expression* operand : expression.operands)
    arguments.push_back(whole_expression(*operand));
  for (const Variable* variable : callee.handed_down) arguments.push_back(variable->opencl_name());
  if (callee.may_fail()) arguments.emplace_back("weft_fate");
  if (callee.cooperates) arguments.push_back(fill_placeholder('W', expression));
  return fmt::format("{}({})", callee.opencl_name(), base::join(arguments, ", "));
}

}  // namespace weft::source::cuda
