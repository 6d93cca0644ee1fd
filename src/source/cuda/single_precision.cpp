#include "source/cuda/single_precision.hpp"

#include <algorithm>
#include <array>

namespace weft::source::cuda {
namespace {

bool has_double_type(const Expression& expression) {
  return same_type(expression.type, floating_type(8));
}

bool is_plain_conversion(const Expression& expression) {
  return expression.kind == Expression::Kind::operation && expression.pattern == "(($T)$0)";
}

// The float that equals a double, or null if there may be none.
Operand equal_float(Semantics& make, Operand real) {
  if (real->is_constant()) {
    const Operand single = make.convert(real, floating_type(4));
    return single->value.real == real->value.real ? single : nullptr;
  }
  if (!is_plain_conversion(*real)) return nullptr;
  const Operand from = real->operands[0];
  const bool fits = from->type.is_floating() || from->type.bytes <= 2;
  return fits ? make.convert(from, floating_type(4)) : nullptr;
}

class Narrower {
 public:
  Narrower(Module& module, Routine& routine) : module_{module}, make_{module, &routine} {}

  void narrow(Statement& statement) {
    statement.expression = narrow(statement.expression);
    statement.step = narrow(statement.step);
    for (Statement* inner : statement.body) narrow(*inner);
  }

 private:
  Operand narrow(Operand expression) {
    if (!any_expression(expression, has_double_type)) return expression;
    if (is_plain_conversion(*expression) && same_type(expression->type, single_) &&
        has_double_type(*expression->operands[0])) {
      return rounded(expression->operands[0]);
    }
    if (has_double_type(*expression)) refuse(*expression);
    // What takes doubles and gives a bool is a comparison.
    const bool compares = expression->type.is_bool() && expression->precedence != 0;
    Expression rest = *expression;
    for (Operand& operand : rest.operands) {
      operand = compares && has_double_type(*operand) ? exact(operand) : narrow(operand);
    }
    return module_.add(std::move(rest));
  }

  // The float nearest to a double. A double has more than twice the digits, so rounding the sum,
  // difference, product or quotient of two floats to one first changes nothing.
  Operand rounded(Operand real) {
    if (real->is_constant()) return make_.convert(real, single_);
    if (real->kind == Expression::Kind::choice) {
      return make_.choice(narrow(real->operands[0]), rounded(real->operands[1]),
                          rounded(real->operands[2]), real->at);
    }
    if (real->precedence == 0) return exact(real);
    const std::string operation{real->pattern[real->pattern.find(' ') + 1]};
    return make_.binary(operation, exact(real->operands[0]), exact(real->operands[1]), real->at);
  }

  Operand exact(Operand real) {
    const Operand single = equal_float(make_, real);
    if (single == nullptr) refuse(*real);
    return narrow(single);
  }

  [[noreturn]] static void refuse(const Expression& real) {
    throw Refusal{real.at,
                  "this is computed in double precision, which this device lacks: write 0.1f for "
                  "0.1 and sqrtf for sqrt, or build with -cl-single-precision-constant"};
  }

  Module& module_;
  Semantics make_;
  const Type single_ = floating_type(4);
};

}  // namespace

void keep_to_single_precision(Module& module, Routine& routine) {
  Narrower{module, routine}.narrow(*routine.body);
}

Operand call_on_floats(Semantics& make, std::string_view function, Operands arguments,
                       Position at) {
  constexpr auto never_round =
      std::to_array<std::string_view>({"ceil", "copysign", "fabs", "floor", "fmax", "fmin", "fmod",
                                       "nearbyint", "rint", "round", "trunc"});
  if (std::ranges::count(never_round, function) == 0) return nullptr;
  for (Operand& argument : arguments) {
    argument = has_double_type(*argument) ? equal_float(make, argument) : nullptr;
    if (argument == nullptr) return nullptr;
  }
  return make.convert(make.builtin_call(function, arguments, at), floating_type(8));
}

}  // namespace weft::source::cuda
