// The interpreter's expressions.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include "source/bounds/interpreter.hpp"

namespace weft::source::bounds {
namespace {

/// 0 for what is no binary operator.
int precedence_of(const Token& token) {
  constexpr std::pair<std::string_view, int> table[] = {
      {"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4},  {"&", 5},  {"==", 6},
      {"!=", 6}, {"<", 7},  {">", 7}, {"<=", 7}, {">=", 7}, {"<<", 8},
      {">>", 8}, {"+", 9},  {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10}};
  const auto* found =
      std::ranges::find(table, token.text, &std::pair<std::string_view, int>::first);
  return found != std::end(table) ? found->second : 0;
}

/// Only integers have a known value.
Value literal(const Token& token) {
  if (token.kind != Token::Kind::number) return {};
  char* end = nullptr;
  const auto number = static_cast<std::int64_t>(std::strtoull(token.text.c_str(), &end, 0));
  const bool is_whole = std::string_view{end}.find_first_not_of("uUlL") == std::string_view::npos;
  return is_whole ? Value::of(static_cast<double>(number)) : Value{};
}

}  // namespace

Value Interpreter::value_of(const Operand& operand) {
  return operand.is_object ? load(operand.value) : operand.value;
}

Value Interpreter::expression() {
  return value_of(comma());
}

Interpreter::Operand Interpreter::comma() {
  Operand last = assignment();
  while (accept(",")) last = assignment();
  return last;
}

Interpreter::Operand Interpreter::assignment() {
  const Nested nested{*this};
  Operand target = conditional();
  if (peek().kind != Token::Kind::punctuator || !peek().text.ends_with('=')) return target;
  const std::string_view spelling = next().text;
  Value value = value_of(assignment());
  if (spelling != "=") {
    value = apply(spelling.substr(0, spelling.size() - 1), value_of(target), value);
  }
  if (target.is_object) store(target.value, value, spelling != "=");
  return {value};
}

Interpreter::Operand Interpreter::conditional() {
  Operand first = binary(1);
  if (!accept("?")) return first;
  const Nested nested{*this};
  const Value condition = value_of(first);
  State other = assuming(condition, false);
  state_ = assuming(condition, true);
  const Value if_true = expression();
  expect(":");
  std::swap(state_, other);
  const Value if_false = value_of(conditional());
  Value result = !other.is_reached    ? if_false
                 : !state_.is_reached ? if_true
                                      : join(if_true, if_false);
  if (condition.depends_on_group() && result.range.high != infinity) result.traits |= group_size;
  merge(state_, other);
  return {result};
}

Interpreter::Operand Interpreter::binary(int lowest) {
  Operand left = unary();
  for (int precedence = 0; (precedence = precedence_of(peek())) >= lowest;) {
    const Token& operation = next();
    const Value first = value_of(left);
    left = {operation.is("&&") || operation.is("||")
                ? logical(operation.is("&&"), first, precedence)
                : apply(operation.text, first, value_of(binary(precedence + 1)))};
  }
  return left;
}

Value Interpreter::logical(bool is_and, const Value& left, int precedence) {
  const State skipping = assuming(left, !is_and);
  state_ = assuming(left, is_and);
  const Value right = value_of(binary(precedence + 1));
  merge(state_, skipping);
  return is_and ? conjunction(as_condition(left), as_condition(right))
                : negation(conjunction(negation(left), negation(right)));
}

Interpreter::Operand Interpreter::unary() {
  const Nested nested{*this};
  if (peek().is("(") && starts_type(1)) return cast();
  if (accept("*")) return {value_of(unary()), true};
  if (accept("&")) return {unary().value};
  if (accept("+")) return {value_of(unary())};
  if (accept("-")) return {apply("-", Value::of(0), value_of(unary()))};
  if (accept("~")) return {apply("-", Value::of(-1), value_of(unary()))};
  if (accept("!")) return {negation(value_of(unary()))};
  if (peek().is("++") || peek().is("--")) {
    const std::string_view sign = std::string_view{next().text}.substr(1);
    Operand target = unary();
    if (target.is_object) store(target.value, apply(sign, value_of(target), Value::of(1)), true);
    return target;
  }
  if (!accept("sizeof")) return postfix(primary());

  const Layout* type = nullptr;
  if (peek().is("(") && starts_type(1)) {
    next();
    type = type_name();
    expect(")");
  } else if (const Operand operand = unary(); operand.is_object) {
    type = operand.value.pointee;
  }
  return {type != nullptr ? Value::of(type->bytes) : Value{}};
}

/// Also a vector's or a compound literal.
Interpreter::Operand Interpreter::cast() {
  expect("(");
  const Layout& type = *type_name();
  expect(")");
  if (peek().is("{")) return postfix({convert(initializer(), type)});
  if (type.kind != Layout::Kind::vector || !peek().is("(") || starts_type(1)) {
    return {convert(value_of(unary()), type)};
  }
  next();
  Value any = value_of(assignment());
  while (accept(",")) any = join(any, value_of(assignment()));
  expect(")");
  return postfix({any});
}

Interpreter::Operand Interpreter::postfix(Operand operand) {
  while (true) {
    if (accept("[")) {
      const Value index = expression();
      expect("]");
      operand = subscript(operand, index);
    } else if (accept(".")) {
      operand = member(operand, next().text);
    } else if (accept("->")) {
      operand = member({value_of(operand), true}, next().text);
    } else if (peek().is("++") || peek().is("--")) {
      const std::string_view sign = std::string_view{next().text}.substr(1);
      const Value before = value_of(operand);
      if (operand.is_object) store(operand.value, apply(sign, before, Value::of(1)), true);
      operand = {before};
    } else {
      return operand;
    }
  }
}

Interpreter::Operand Interpreter::subscript(const Operand& base, Value index) {
  const Layout* type = base.is_object ? base.value.pointee : nullptr;
  if (type != nullptr && type->kind == Layout::Kind::array && type->count > 0) {
    const Interval row{0, type->count - 1};
    if (index.depends_on_group()) {
      if (index.range.high > row.high) index.traits |= past_row;
    } else if (!row.holds(index.range) && !index.range.is_single()) {
      index.range = row;  // Data is trusted to keep within the array.
    }
  }
  const Value address = apply("+", value_of(base), index);
  return {address, address.pointee != nullptr};
}

/// A vector's component stands for the whole vector.
Interpreter::Operand Interpreter::member(Operand whole, std::string_view name) {
  if (!whole.is_object || whole.value.pointee == nullptr) return whole;
  const auto& members = whole.value.pointee->members;
  const auto found = members.find(name);
  if (found == members.end()) return whole;
  whole.value.pointee = nullptr;
  whole.value = apply("+", whole.value, Value::of(found->second.offset));
  whole.value.pointee = found->second.layout;
  return whole;
}

Interpreter::Operand Interpreter::primary() {
  if (accept("(")) {
    Operand inner = comma();
    expect(")");
    return inner;
  }
  const Token& token = next();
  if (token.kind == Token::Kind::punctuator || token.kind == Token::Kind::other) throw Lost{};
  while (token.kind == Token::Kind::string && peek().kind == Token::Kind::string) next();
  if (token.kind != Token::Kind::identifier) return {literal(token)};
  if (peek().is("(")) return {call_named(token.text)};
  if (token.is("true") || token.is("false")) return {Value::of(token.is("true") ? 1 : 0)};

  const auto found = find_symbol(token.text);
  if (!found) return {};  // One of the driver's constants.
  const Symbol& symbol = symbols_[*found];
  return {{.range = Interval::of(0),
           .pointee = symbol.type,
           .array = symbol.array,
           .variable = symbol.array == nullptr ? found : std::nullopt},
          true};
}

}  // namespace weft::source::bounds
