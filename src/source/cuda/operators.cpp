// The part of Semantics that applies C++'s built-in operators.
#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "source/cuda/semantics.hpp"

namespace weft::source::cuda {
namespace {

bool is_comparison(std::string_view operation) {
  return operation == "==" || operation == "!=" || precedence_of(operation) == precedence_of("<");
}

bool is_shift(std::string_view operation) {
  return operation == "<<" || operation == ">>";
}

bool is_one_of_the_four(std::string_view operation) {
  return operation == "+" || operation == "-" || operation == "*" || operation == "/";
}

bool is_made_of_floats(const Type& type) {
  return same_type(type.is_native_vector() ? type.record->fields[0].type : type, floating_type(4));
}

// Whether evaluating it twice is the same as evaluating it once.
bool is_repeatable(const Expression& expression) {
  using Kind = Expression::Kind;
  return expression.kind != Kind::assignment && expression.kind != Kind::call &&
         expression.cooperation == Cooperation::none &&
         std::ranges::all_of(expression.operands,
                             [](Operand part) { return is_repeatable(*part); });
}

[[noreturn]] void refuse_operands(std::string_view operation, Operand left, Operand right,
                                  Position at) {
  throw Refusal{at, fmt::format("there is no operator '{}' for '{}' and '{}'", operation,
                                to_string(left->type), to_string(right->type))};
}

}  // namespace

int precedence_of(std::string_view operation) {
  constexpr std::array<std::array<std::string_view, 4>, 10> levels{{{"||"},
                                                                    {"&&"},
                                                                    {"|"},
                                                                    {"^"},
                                                                    {"&"},
                                                                    {"==", "!="},
                                                                    {"<", ">", "<=", ">="},
                                                                    {"<<", ">>"},
                                                                    {"+", "-"},
                                                                    {"*", "/", "%"}}};
  int precedence = 0;
  for (const auto& level : levels) {
    ++precedence;
    if (!operation.empty() && std::ranges::count(level, operation) != 0) return precedence;
  }
  return 0;
}

Operand Semantics::unary(std::string_view operation, Operand operand, Position at) {
  if (operation == "!") return binary("==", condition(operand), zero(int_type(), at), at);
  operand = value(operand);
  const Type type = promoted(operand->type);
  if (!(operation == "~" ? type.is_integral() : type.is_arithmetic() || type.is_native_vector())) {
    throw Refusal{at,
                  fmt::format("there is no operator '{}' for '{}'", operation, to_string(type))};
  }
  operand = convert(operand, type);
  if (operation == "+") return operand;
  if (!operand->is_constant()) {
    return this->operation(type, fmt::format("({}$0)", operation), {operand}, at);
  }
  const Constant& known = operand->value;
  if (type.is_floating()) return constant(floating_constant(-known.real, type), at);
  return constant(integer_constant(operation == "~" ? ~known.bits : 0 - known.bits, type), at);
}

Operand Semantics::binary(std::string_view operation, Operand left, Operand right, Position at) {
  if (operation == "&&" || operation == "||") {
    const bool is_or = operation == "||";
    const Operand decided = constant(integer_constant(is_or, bool_type()), at);
    right = condition(right);
    return choice(left, is_or ? decided : right, is_or ? right : decided, at);
  }
  left = value(left);
  right = value(right);
  const Type& a = left->type;
  const Type& b = right->type;
  if (a.is_pointer() || b.is_pointer()) return pointer_operation(operation, left, right, at);
  if (a.is_record() || b.is_record()) return vector_operation(operation, left, right, at);
  const Type type = common_type(a, b);
  if (type.is_floating() && !is_one_of_the_four(operation) && !is_comparison(operation)) {
    refuse_operands(operation, left, right, at);
  }
  if (is_shift(operation)) return shift(operation, left, right, at);
  return arithmetic(operation, type, convert(left, type), convert(right, type), at);
}

Operand Semantics::arithmetic(std::string_view operation, const Type& type, Operand left,
                              Operand right, Position at) {
  if (left->is_constant() && right->is_constant() && left->type.is_arithmetic() &&
      right->type.is_arithmetic()) {
    if (const auto folded = fold(operation, left->value, right->value))
      return constant(*folded, at);
  }
  if (operation == "/" && !module_.target.has_exact_division && is_made_of_floats(type)) {
    return rounded_quotient(left, right, at);
  }
  // Compilers limit the depth of parentheses, which a long sum would reach.
  const int precedence = precedence_of(operation);
  return module_.add({.type = is_comparison(operation) ? bool_type() : unqualified(type),
                      .at = at,
                      .pattern = fmt::format(
                          "({} {} $1)", left->precedence >= precedence ? "$u" : "$0", operation),
                      .operands = {left, right},
                      .precedence = precedence});
}

// OpenCL takes the count modulo the width. In CUDA a count of the width or more shifts all out.
Operand Semantics::shift(std::string_view operation, Operand left, Operand right, Position at) {
  const Type type = promoted(left->type);
  left = convert(left, type);
  right = convert(right, integer_type(4, false));
  if (right->is_constant() && (left->is_constant() || right->value.bits < 8 * type.bytes)) {
    return arithmetic(operation, type, left, right, at);
  }
  module_.support.insert(Support::arithmetic);
  return this->operation(type,
                         operation == "<<" ? "weft_shift_left_$T($*)" : "weft_shift_right_$T($*)",
                         {left, right}, at);
}

Operand Semantics::pointer_operation(std::string_view operation, Operand left, Operand right,
                                     Position at) {
  if (!left->type.is_pointer() && operation == "+") std::swap(left, right);
  const Type& type = left->type.is_pointer() ? left->type : right->type;
  if (is_comparison(operation)) {
    const Type bytes = pointer_to(qualified({}, true, true), SpaceVariable{}, at);
    return arithmetic(operation, type, convert(left, bytes), convert(right, bytes), at);
  }
  if ((operation == "+" || operation == "-") && left->type.is_pointer()) {
    size_of(*type.element, at);
    if (right->type.is_integral()) return arithmetic(operation, type, left, right, at);
    if (operation == "-" && same_type(type, right->type)) {
      unify_spaces(type, right->type, at);
      return this->operation(integer_type(8, true), "(($T)($0 - $1))", {left, right}, at);
    }
  }
  refuse_operands(operation, left, right, at);
}

// HIP gives its vector types arithmetic, lane by lane.
Operand Semantics::vector_operation(std::string_view operation, Operand left, Operand right,
                                    Position at) {
  const Type& type = left->type.is_record() ? left->type : right->type;
  const auto fits = [&](Operand side) {
    return side->type.is_arithmetic() || same_type(side->type, type);
  };
  if (!type.is_native_vector() || !is_one_of_the_four(operation) || !fits(left) || !fits(right)) {
    refuse_operands(operation, left, right, at);
  }
  const auto widen = [&](Operand side) {
    if (side->type.is_record()) return side;
    const Operand lane = convert(side, type.record->fields[0].type);
    return this->operation(type, "(($T)($0))", {lane}, at);
  };
  return arithmetic(operation, type, widen(left), widen(right), at);
}

Operand Semantics::modification(Operand target, std::string pattern, Operands sources,
                                Position at) {
  if (!target->space || target->type.is_array()) throw Refusal{at, "this cannot be assigned to"};
  if (target->type.is_const || target->space->get() == Space::constant) {
    throw Refusal{at, "this is constant and cannot be changed"};
  }
  sources.insert(sources.begin(), target);
  return module_.add({.kind = Expression::Kind::assignment,
                      .type = unqualified(target->type),
                      .at = at,
                      .pattern = std::move(pattern),
                      .operands = std::move(sources)});
}

Operand Semantics::assign(std::string_view operation, Operand target, Operand source, Position at) {
  target = lvalue(target);
  if (operation == "=") {
    return modification(target, "($0 = $1)", {convert(source, target->type)}, at);
  }
  const std::string_view inner = operation.substr(0, operation.size() - 1);
  const Operand result = binary(inner, target, source, at);
  const bool is_same_in_c = result->precedence != 0 && same_type(result->type, target->type);
  if (is_same_in_c) {
    return modification(target, fmt::format("($0 {} $1)", operation), {result->operands[1]}, at);
  }
  if (is_repeatable(*target)) return assign("=", target, result, at);
  const Operand location = address(target, at);
  const Operand pointer = temporary(location->type, at);
  return comma(assign("=", pointer, location, at),
               assign(operation, indirection(pointer, at), source, at), at);
}

Operand Semantics::increment(std::string_view operation, Operand target, bool is_prefix,
                             Position at) {
  const Type& type = target->type;
  if (type.is_bool() || !(type.is_arithmetic() || type.is_pointer())) {
    throw Refusal{at,
                  fmt::format("there is no operator '{}' for '{}'", operation, to_string(type))};
  }
  return modification(
      target, is_prefix ? fmt::format("({}$0)", operation) : fmt::format("($0{})", operation), {},
      at);
}

Operand Semantics::choice(Operand test, Operand yes, Operand no, Position at) {
  test = condition(test);
  Type type;
  if (!yes->type.is_void() || !no->type.is_void()) {
    yes = value(yes);
    no = value(no);
    const bool is_first = yes->type.is_pointer() ? !yes->is_constant() : !no->type.is_pointer();
    type = unqualified(is_first ? yes->type : no->type);
    if (yes->type.is_pointer() && no->type.is_pointer()) {
      const bool is_const = innermost(*(is_first ? no : yes)->type.element).is_const;
      type = pointer_to(qualified(*type.element, is_const, false), *type.space, at);
    } else if (type.is_arithmetic() && no->type.is_arithmetic() && !same_type(type, no->type)) {
      type = common_type(type, no->type);
    }
    yes = convert(yes, type);
    no = convert(no, type);
  } else if (yes->kind == Expression::Kind::list || no->kind == Expression::Kind::list) {
    throw Refusal{at, "the type of these braces is not known"};
  }
  if (test->is_constant()) return test->value.is_true() ? yes : no;

  std::string pattern = "($0 ? $1 : $2)";
  int precedence = 0;
  const bool is_and = no->is_constant() && !no->value.is_true();
  if (type.is_bool() && (is_and || (yes->is_constant() && yes->value.is_true()))) {
    precedence = precedence_of(is_and ? "&&" : "||");
    pattern = fmt::format("({} {})", test->precedence >= precedence ? "$u" : "$0",
                          is_and ? "&& $1" : "|| $2");
  }
  return module_.add({.kind = Expression::Kind::choice,
                      .type = type,
                      .at = at,
                      .pattern = pattern,
                      .operands = {test, yes, no},
                      .precedence = precedence});
}

Operand Semantics::comma(Operand first, Operand second, Position at) {
  if (second->type.is_array() || second->kind == Expression::Kind::list) second = value(second);
  return module_.add({.kind = Expression::Kind::comma,
                      .type = unqualified(second->type),
                      .at = at,
                      .pattern = "($0, $1)",
                      .operands = {first, second}});
}

Operand Semantics::address(Operand operand, Position at) {
  if (operand->type.is_open_array()) return value(operand);
  if (!operand->space) throw Refusal{at, "this has no address: store it in a variable first"};
  if (Variable* root = root_variable(*operand)) root->varies = true;
  const Type type = pointer_to(operand->type, *operand->space, at);
  if (!operand->lane) return operation(type, "(&$0)", {operand}, at);
  // OpenCL does not give the address of a vector's lane.
  return operation(type, fmt::format("(($T)&$0 + {})", *operand->lane), operand->operands, at);
}

Operand Semantics::indirection(Operand pointer, Position at) {
  pointer = value(pointer);
  if (!pointer->type.is_pointer() || pointer->type.element->is_void()) {
    throw Refusal{at, fmt::format("cannot read through '{}'", to_string(pointer->type))};
  }
  if (pointer->is_constant()) throw Refusal{at, "this reads through a null pointer"};
  return module_.add({.kind = Expression::Kind::indirection,
                      .type = *pointer->type.element,
                      .at = at,
                      .pattern = "(*$0)",
                      .operands = {pointer},
                      .space = pointer->type.space});
}

Operand Semantics::subscript(Operand array, Operand index, Position at) {
  if (!array->type.element) {
    throw Refusal{at, fmt::format("'{}' is not an array or a pointer", to_string(array->type))};
  }
  if (!index->type.is_integral()) {
    throw Refusal{index->at,
                  fmt::format("an index must be an integer, not '{}'", to_string(index->type))};
  }
  if (array->type.is_pointer()) return indirection(binary("+", array, index, at), at);
  return module_.add({.kind = Expression::Kind::part,
                      .type = *array->type.element,
                      .at = at,
                      .pattern = "$0[$1]",
                      .operands = {array, index},
                      .space = array->space});
}

Operand Semantics::member(Operand object, std::string_view name, Position at) {
  const Type& type = object->type;
  const std::span<const Field> fields =
      type.is_record() ? std::span{type.record->fields} : std::span<const Field>{};
  const auto field = std::ranges::find(fields, name, &Field::name);
  if (field == fields.end()) {
    throw Refusal{at, fmt::format("'{}' has no member '{}'", to_string(type), name)};
  }
  const auto index = static_cast<std::size_t>(field - fields.begin());
  // `threadIdx.x` is then one call, and the member of a constant is a constant.
  const auto is_plain = [](Operand item) { return item->operands.empty(); };
  if (object->kind == Expression::Kind::list && !type.record->is_union &&
      std::ranges::all_of(object->operands, is_plain)) {
    return object->operands[index];
  }
  const bool is_lane = type.is_native_vector();
  return module_.add({.kind = Expression::Kind::part,
                      .type = qualified(field->type, type.is_const, type.is_volatile),
                      .at = at,
                      .pattern = (is_lane ? "$0." : "$0.m_") + portable_name(name),
                      .operands = {object},
                      .space = object->space,
                      .lane = is_lane ? std::optional{index} : std::nullopt});
}

Operand Semantics::call(Routine& callee, Operands arguments, Position at) {
  if (routine_ == nullptr) throw Refusal{at, "this is not a constant"};
  routine_->handed_down.insert(callee.handed_down.begin(), callee.handed_down.end());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    unify_spaces(callee.parameters[i]->type, arguments[i]->type, arguments[i]->at);
  }
  Type type = unqualified(callee.result);
  type.is_reference = false;
  const Operand result = module_.add({.kind = Expression::Kind::call,
                                      .type = type,
                                      .at = at,
                                      .operands = std::move(arguments),
                                      .callee = &callee});
  return callee.result.is_reference ? indirection(result, at) : result;
}

}  // namespace weft::source::cuda
