#include "c_api/formula.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/core.h>

namespace weft::c_api {
namespace {

/// Each level is a few calls on the caller's stack.
constexpr std::size_t max_nesting = 64;

struct Infix {
  std::string_view token;
  int precedence;
};

/// As in C. A token comes before those that it starts with.
constexpr Infix infixes[] = {{"||", 1}, {"&&", 2}, {"==", 6}, {"!=", 6}, {"<=", 7}, {">=", 7},
                             {"<<", 8}, {">>", 8}, {"|", 3},  {"^", 4},  {"&", 5},  {"<", 7},
                             {">", 7},  {"+", 9},  {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10}};

constexpr std::string_view digits = "0123456789";
constexpr std::string_view name_characters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

bool starts_with_one_of(std::string_view text, std::string_view characters) {
  return !text.empty() && characters.find(text.front()) != std::string_view::npos;
}

/// Null for an array, and for a number that a cast has given a type.
const detail::Constant* plain_number(const Expression& term) {
  const auto* constant = std::get_if<detail::Constant>(&term.state());
  return constant != nullptr && constant->is_weak ? constant : nullptr;
}

/// An `int` if that holds it, as C's literals are.
Expression integer_term(std::int64_t number) {
  return std::in_range<int>(number) ? Expression{static_cast<int>(number)} : Expression{number};
}

/// Parses by precedence climbing, and makes the expression on the way.
class FormulaParser {
 public:
  FormulaParser(const Queue& queue, std::string_view text, std::span<const weft_named> variables)
      : queue_{queue}, text_{text}, rest_{text}, variables_{variables} {}

  Expression parse() && {
    Expression whole = conditional();
    if (!rest().empty()) fail("an operator is missing");
    return whole;
  }

 private:
  Expression conditional() {
    if (++nesting_ > max_nesting) fail(fmt::format("it is nested over {} deep", max_nesting));
    Expression result = binary(1);
    if (accept("?")) {
      const Expression chosen = conditional();
      expect(":");
      result = apply("select", {result, chosen, conditional()});
    }
    --nesting_;
    return result;
  }

  Expression binary(int least_precedence) {
    Expression left = unary();
    while (true) {
      const auto* infix = std::ranges::find_if(
          infixes, [&](const Infix& known) { return rest().starts_with(known.token); });
      if (infix == std::end(infixes) || infix->precedence < least_precedence) return left;
      rest_.remove_prefix(infix->token.size());
      left = apply(fmt::format("operator{}", infix->token), {left, binary(infix->precedence + 1)});
    }
  }

  Expression unary() {
    std::string signs;
    for (; starts_with_one_of(rest(), "+-~!"); rest_.remove_prefix(1)) signs += rest_.front();
    Expression term = primary();
    for (; !signs.empty(); signs.pop_back()) {
      if (signs.back() == '-' && plain_number(term) != nullptr) {
        term = std::visit([&](auto number) { return negated(number); }, plain_number(term)->value);
      } else if (signs.back() != '+') {
        term = apply(fmt::format("operator{}", signs.back()), {term});
      }
    }
    return term;
  }

  /// On the host, so that the number still yields to the type of what it meets.
  template <class Number>
  Expression negated(Number number) const {
    if constexpr (std::is_floating_point_v<Number>) {
      return -number;
    } else {
      constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
      if (std::cmp_greater(number, most) || std::cmp_less(number, -most)) {
        fail(fmt::format("{} is too large to negate", number));
      }
      return integer_term(-static_cast<std::int64_t>(number));
    }
  }

  Expression primary() {
    if (accept("(")) {
      Expression inner = conditional();
      expect(")");
      return inner;
    }
    if (starts_with_one_of(rest(), digits) || rest_.starts_with('.')) return literal();
    const std::string_view name = rest_.substr(0, rest_.find_first_not_of(name_characters));
    if (name.empty()) fail("a name, a number or '(' is missing");
    const std::string_view start = std::exchange(rest_, rest_.substr(name.size()));
    if (accept("(")) return call(name);
    const auto last =
        std::find_if(variables_.rbegin(), variables_.rend(),
                     [&](const weft_named& variable) { return variable.name == name; });
    if (last != variables_.rend()) return term_of({name, last->value, &queue_});
    rest_ = start;
    fail(fmt::format("there is no variable '{}'", name));
  }

  static Expression term_of(const Value& value) {
    const weft_kind kind = value.raw.kind;
    if (kind == WEFT_ARRAY) return value.view();
    if (kind != WEFT_INT && kind != WEFT_UINT && kind != WEFT_REAL) {
      value.refuse("an array or a number");
    }
    return std::visit([](auto number) { return Expression{number}; }, value.number());
  }

  Expression literal() {
    if (rest_.starts_with("0x")) return integer_literal(rest_.substr(2), 16);
    const std::size_t end = std::min(rest_.find_first_not_of(digits), rest_.size());
    if (starts_with_one_of(rest_.substr(end), ".eE")) return take_number<double>(rest_);
    if (end > 1 && rest_.front() == '0') fail("an integer cannot start with 0");
    return integer_literal(rest_, 10);
  }

  Expression integer_literal(std::string_view from, int base) {
    const auto number = take_number<std::uint64_t>(from, base);
    if (!std::in_range<std::int64_t>(number)) return number;
    return integer_term(static_cast<std::int64_t>(number));
  }

  template <class Number>
  Number take_number(std::string_view from, auto... base) {
    Number number{};
    const auto [end, error] =
        std::from_chars(from.data(), from.data() + from.size(), number, base...);
    if (error != std::errc{}) fail("the number is malformed or out of range");
    rest_ = from.substr(static_cast<std::size_t>(end - from.data()));
    return number;
  }

  Expression call(std::string_view name) {
    std::vector<Expression> operands{conditional()};
    while (accept(",")) operands.push_back(conditional());
    expect(")");
    if (const auto type = parse_scalar(name); type && operands.size() == 1) {
      return cast(operands[0], *type);
    }
    if (name == "iota") return iota(axis_in(operands));
    if (name == "cast") fail("a cast is written with its type", "as in f32(x)");
    if (name == "clamp" && operands.size() == 3) {
      return apply("minimum", {apply("maximum", {operands[0], operands[1]}), operands[2]});
    }
    switch (operands.size()) {
      case 1: return apply(name, {operands[0]});
      case 2: return apply(name, {operands[0], operands[1]});
      case 3: return apply(name, {operands[0], operands[1], operands[2]});
      default: fail(fmt::format("no function takes {} operands", operands.size()));
    }
  }

  std::size_t axis_in(std::span<const Expression> operands) const {
    const detail::Constant* number = operands.size() == 1 ? plain_number(operands[0]) : nullptr;
    if (number != nullptr) {
      if (const auto* axis = std::get_if<std::uint64_t>(&number->value)) return *axis;
      if (const auto* axis = std::get_if<std::int64_t>(&number->value);
          axis != nullptr && *axis >= 0)
        return static_cast<std::size_t>(*axis);
    }
    fail("iota takes one axis, an integer from 0 on", "as in iota(1)");
  }

  // Plain numbers alone would be worked out in f32, even on their way to an array of f64.
  Expression apply(std::string_view name, std::initializer_list<Expression> operands) const {
    if (std::ranges::all_of(operands, plain_number)) {
      fail(fmt::format("{} has only plain numbers to work on", name),
           "pass the result as a variable, or give one of them a type, as in 1 - f32(rate)");
    }
    return detail::apply(name, operands);
  }

  /// The text that is left, from its next token on.
  std::string_view rest() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    return rest_;
  }

  bool accept(std::string_view token) {
    const bool found = rest().starts_with(token);
    if (found) rest_.remove_prefix(token.size());
    return found;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(fmt::format("'{}' is missing", token));
  }

  [[noreturn]] void fail(std::string_view problem, const std::string& advice = {}) const {
    throw Misuse{
        fmt::format("column {} of the formula: {}", text_.size() - rest_.size() + 1, problem),
        advice};
  }

  const Queue& queue_;
  std::string_view text_;
  std::string_view rest_;
  std::span<const weft_named> variables_;
  std::size_t nesting_ = 0;
};

}  // namespace

Expression parse_formula(const Queue& queue, const char* formula, const weft_named* variables) {
  return FormulaParser{queue, required("formula", formula), entries_of(variables)}.parse();
}

}  // namespace weft::c_api
