// The part of Parser that reads expressions.
#include <fmt/core.h>

#include "source/cuda/parser.hpp"

namespace weft::source::cuda {

Operand Parser::expression() {
  Operand result = assignment();
  while (peek().is(",")) {
    const Position at = take().at;
    result = make_.comma(result, assignment(), at);
  }
  return result;
}

Operand Parser::assignment() {
  const Nested nested{*this};
  const Operand target = conditional();
  if (!next_is({"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="})) return target;
  const Lexeme& operation = take();
  const Operand source = value_or_braces();
  if (const Operand call = overloaded(operation.text, {target, source}, operation.at)) return call;
  return make_.assign(operation.text, target, source, operation.at);
}

Operand Parser::value_or_braces() {
  const Position at = here();
  if (!next_is({"{", "."})) return assignment();
  const Nested nested{*this};
  if (take().is("{")) return make_.braces(arguments("}"), at);
  // `.field = value` becomes braces that carry the field's name.
  const std::string field = identifier();
  if (!peek().is("{")) expect("=");
  const Operand given = value_or_braces();
  return module_.add(
      {.kind = Expression::Kind::list, .at = at, .pattern = field, .operands = {given}});
}

Operand Parser::conditional() {
  const Operand test = binary(1);
  if (!peek().is("?")) return test;
  const Position at = take().at;
  const Operand yes = expression();
  expect(":");
  return make_.choice(test, yes, assignment(), at);
}

Operand Parser::binary(int lowest) {
  Operand left = unary();
  while (precedence_of(peek().text) >= lowest) {
    const Lexeme& operation = take();
    const Operand right = binary(precedence_of(operation.text) + 1);
    const Operand call = overloaded(operation.text, {left, right}, operation.at);
    left = call != nullptr ? call : make_.binary(operation.text, left, right, operation.at);
  }
  return left;
}

Operand Parser::unary() {
  const Position at = here();
  if (next_is({"sizeof", "alignof", "__alignof__"})) {
    const Nested nested{*this};
    const bool is_size = take().is("sizeof");
    const auto written = parenthesised_type();
    Type type = written ? *written : unary()->type;
    if (type.is_reference) type = Type{*type.element};
    return make_.constant(
        integer_constant(is_size ? size_of(type, at) : alignment_of(type, at), size_type()), at);
  }
  if (const auto type = parenthesised_type()) {
    const Nested nested{*this};
    return peek().is("{") ? postfix(construct(*type)) : make_.cast(unary(), *type, at);
  }
  if (!next_is({"+", "-", "!", "~", "*", "&", "++", "--"})) return postfix(primary());

  const Nested nested{*this};
  const Lexeme& operation = take();
  const Operand operand = unary();
  if (operation.is("&")) return make_.address(operand, at);
  if (operation.is("*")) return make_.indirection(operand, at);
  if (const Operand call = overloaded(operation.text, {operand}, at)) return call;
  if (operation.text.size() == 2) return make_.increment(operation.text, operand, true, at);
  return make_.unary(operation.text, operand, at);
}

// Takes nothing if the parentheses hold an expression, as those of `(float(i) / n)` do.
std::optional<Type> Parser::parenthesised_type() {
  const std::size_t start = next_;
  if (accept("(") && starts_type()) {
    Type type = type_name();
    if (accept(")")) return type;
  }
  next_ = start;
  return std::nullopt;
}

Operand Parser::postfix(Operand operand) {
  while (next_is({"[", ".", "->", "++", "--"})) {
    const Lexeme& operation = take();
    if (operation.is("[")) {
      operand = make_.subscript(operand, expression(), operation.at);
      expect("]");
    } else if (operation.is(".") || operation.is("->")) {
      if (operation.is("->")) operand = make_.indirection(operand, operation.at);
      const Position at = here();
      operand = member(operand, identifier(), at);
    } else {
      operand = make_.increment(operation.text, operand, false, operation.at);
    }
  }
  return operand;
}

Operand Parser::primary() {
  const Position at = here();
  if (accept("(")) {
    if (peek().is("{")) {
      throw Refusal{at, "statement expressions are not supported: write a __device__ function"};
    }
    const Operand inner = expression();
    expect(")");
    return inner;
  }
  if (peek().is("[")) throw Refusal{at, "lambdas are not supported: write a __device__ function"};
  if (next_is({"static_cast", "reinterpret_cast", "const_cast"})) {
    take();
    expect("<");
    const Type type = type_name();
    expect(">");
    if (!peek().is("(")) expected("'('");
    return make_.cast(primary(), type, at);
  }
  if (starts_type()) return construct(specifiers().type);
  if (next_is({"true", "false"})) {
    return make_.constant(integer_constant(take().is("true"), bool_type()), at);
  }
  if (routine_ != nullptr && next_is({"__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"})) {
    take();
    return make_.string(routine_->name, at);
  }
  if (peek().is("__weft_trap")) return trap();
  if (accept("nullptr")) return make_.null_pointer(at);
  return peek().is_identifier() || peek().is("::") ? named() : literal();
}

Operand Parser::literal() {
  const Position at = here();
  if (peek().kind == Token::Kind::string) {
    std::string bytes;
    while (peek().kind == Token::Kind::string) bytes += parse_quoted(take().text, at);
    return make_.string(bytes, at);
  }
  if (peek().kind == Token::Kind::character) {
    const std::string bytes = parse_quoted(take().text, at);
    if (bytes.size() != 1) throw Refusal{at, "a character literal must hold one byte"};
    return make_.constant(
        integer_constant(static_cast<std::uint8_t>(bytes[0]), integer_type(1, true)), at);
  }
  if (peek().kind != Token::Kind::number) expected("an expression");
  const Constant number = parse_number(take().text, at);
  const bool narrows = module_.target.has_single_literals && number.type.is_floating();
  return make_.constant(narrows ? convert_constant(number, floating_type(4)) : number, at);
}

// `__weft_trap("reason")`, which `assert` and `__trap` expand to.
Operand Parser::trap() {
  const Position at = take().at;
  expect("(");
  if (peek().kind != Token::Kind::string) expected("a string");
  const std::string reason = literal()->pattern;
  expect(")");
  return module_.add({.kind = Expression::Kind::trap,
                      .at = at,
                      .pattern = reason,
                      .cooperation = Cooperation::varying});
}

Operand Parser::value_of(const Symbol& symbol, const std::string& name, Position at) {
  if (symbol.constant) return make_.constant(*symbol.constant, at);
  if (symbol.variable == nullptr) return nullptr;
  const Operand variable = make_.variable(*symbol.variable, at);
  return symbol.is_member ? member(variable, name, at) : variable;
}

Operand Parser::named() {
  const Name written = name();
  const Symbol* symbol = written.symbol;
  if (symbol != nullptr) {
    if (const Operand value = value_of(*symbol, written.text, written.at)) return value;
  }
  const bool is_function = (symbol != nullptr && !symbol->functions.empty()) ||
                           (written.may_be_builtin && make_.is_builtin_function(written.text));
  if (is_function && accept("(")) return call(written, arguments(")"));
  if (symbol != nullptr && symbol->refusal) refuse_name(written);
  if (is_function && peek().is("<<")) {
    throw Refusal{written.at, "a kernel cannot launch another in OpenCL 1.2"};
  }
  if (is_function) {
    throw Refusal{written.at, fmt::format("the function '{}' can only be called", written.text)};
  }
  const Operand builtin = make_.builtin_variable(written.text, written.at);
  if (builtin == nullptr) refuse_name(written);
  return builtin;
}

Operand Parser::construct(const Type& type) {
  const Position at = here();
  const Type fresh = with_fresh_spaces(type);
  if (peek().is("{")) return make_.convert(value_or_braces(), fresh);
  if (!accept("(")) {
    throw Refusal{at, fmt::format("expected an expression, not the type '{}'", to_string(type))};
  }
  const Operands given = arguments(")");
  if (given.size() == 1 && !type.is_record()) return make_.cast(given[0], fresh, at);
  return make_.convert(make_.braces(given, at), fresh);
}

Operands Parser::arguments(std::string_view close) {
  Operands given;
  while (!accept(close)) {
    given.push_back(value_or_braces());
    if (!peek().is(close) && !accept(",")) expected(fmt::format("',' or '{}'", close));
  }
  return given;
}

Constant Parser::integer_constant_expression() {
  const Position at = here();
  const Operand operand = conditional();
  if (!operand->is_constant() || !operand->type.is_integral()) {
    throw Refusal{at, "this must be an integer that is known while compiling"};
  }
  return operand->value;
}

std::size_t Parser::size_expression() {
  const Position at = here();
  const Constant size = integer_constant_expression();
  if (size.is_negative()) throw Refusal{at, "this size is negative"};
  return size.bits;
}

}  // namespace weft::source::cuda
