// The part of Semantics that makes leaves and converts between types.
#include <cmath>

#include <fmt/core.h>

#include "source/cuda/inline_ptx.hpp"
#include "source/cuda/semantics.hpp"

namespace weft::source::cuda {
namespace {

bool is_null(const Expression& expression) {
  return expression.is_constant() && !expression.type.is_floating() && !expression.value.is_true();
}

bool is_untyped_list(const Expression& expression) {
  return expression.kind == Expression::Kind::list && expression.type.is_void();
}

// The pointer from which an integer was computed, as when an address is rounded up.
Operand pointer_behind(const Expression& integer) {
  if (integer.kind != Expression::Kind::operation) return nullptr;
  for (const Operand operand : integer.operands) {
    if (operand->type.is_pointer()) return operand;
    if (const Operand pointer = pointer_behind(*operand)) return pointer;
  }
  return nullptr;
}

// As in cuda/operators.cl, a NaN becomes zero from 32 bits to 32, and else the highest bit alone.
Constant truncated(const Constant& real, const Type& integer) {
  if (!std::isnan(real.real)) return convert_constant(real, integer);
  const std::uint64_t is_wide = real.type.bytes == 8 || integer.bytes == 8 ? 1 : 0;
  return integer_constant(is_wide << (8 * integer.bytes - 1), integer);
}

Match match_reference(const Expression& argument, const Type& target) {
  const bool is_const = innermost(argument.type).is_const;
  const bool wants_const = innermost(target).is_const;
  if (argument.space && same_type(argument.type, target)) {
    return is_const == wants_const ? Match::exact : wants_const ? Match::adds_const : Match::none;
  }
  return wants_const ? match(argument, target) : Match::none;
}

Match match_pointer(const Expression& argument, const Type& target) {
  if (is_null(argument)) return Match::conversion;
  if (!argument.type.element) return Match::none;
  const Type& source = *argument.type.element;
  if (!same_type(source, target)) return target.is_void() ? Match::conversion : Match::none;
  if (innermost(source).is_const == innermost(target).is_const) return Match::exact;
  return innermost(target).is_const ? Match::adds_const : Match::none;
}

}  // namespace

Match match(const Expression& argument, const Type& parameter) {
  const Type& type = argument.type;
  if (parameter.is_reference) return match_reference(argument, *parameter.element);
  if (is_untyped_list(argument)) return Match::conversion;
  if (parameter.is_pointer()) return match_pointer(argument, *parameter.element);
  if (parameter.is_void()) return Match::none;
  if (same_type(type, parameter)) return Match::exact;
  if (parameter.is_bool() && type.element) return Match::conversion;
  if (!type.is_arithmetic() || !parameter.is_arithmetic()) return Match::none;
  const Type wider = type.is_floating() ? floating_type(8) : promoted(type);
  return same_type(wider, parameter) ? Match::promotion : Match::conversion;
}

Operand Semantics::constant(const Constant& value, Position at) {
  return module_.add(
      {.kind = Expression::Kind::constant, .type = value.type, .at = at, .value = value});
}

Operand Semantics::string(const std::string& bytes, Position at) {
  const Type character = qualified(integer_type(1, true), true, false);
  return module_.add({.kind = Expression::Kind::string,
                      .type = array_of(character, bytes.size() + 1, at),
                      .at = at,
                      .pattern = bytes,
                      .space = SpaceVariable{Space::constant}});
}

Operand Semantics::null_pointer(Position at) {
  return module_.add({.kind = Expression::Kind::constant,
                      .type = pointer_to({}, SpaceVariable{}, at),
                      .at = at,
                      .value = integer_constant(0)});
}

Operand Semantics::variable(Variable& variable, Position at) {
  if (routine_ != nullptr && variable.is_handed_down()) routine_->handed_down.insert(&variable);
  Type type = variable.type;
  type.is_reference = false;
  const Operand named = module_.add({.kind = Expression::Kind::variable,
                                     .type = type,
                                     .at = at,
                                     .space = SpaceVariable{variable.space},
                                     .variable = &variable});
  return variable.type.is_reference ? indirection(named, at) : named;
}

Operand Semantics::temporary(const Type& type, Position at) {
  if (routine_ == nullptr) throw Refusal{at, "this is not a constant"};
  size_of(type, at);
  Variable* added = module_.add(Variable{.name = "temporary", .type = unqualified(type), .at = at});
  added->type.is_reference = false;
  routine_->temporaries.push_back(module_.add(Statement{.kind = Statement::Kind::declaration,
                                                        .at = at,
                                                        .expression = zero(added->type, at),
                                                        .variable = added}));
  return variable(*added, at);
}

Operand Semantics::operation(const Type& type, std::string pattern, Operands operands, Position at,
                             Cooperation cooperation) {
  return module_.add({.type = unqualified(type),
                      .at = at,
                      .pattern = std::move(pattern),
                      .operands = std::move(operands),
                      .cooperation = cooperation});
}

Operand Semantics::value(Operand operand) {
  const Position at = operand->at;
  if (is_untyped_list(*operand)) throw Refusal{at, "the type of these braces is not known"};
  if (operand->type.is_void()) throw Refusal{at, "this expression has no value"};
  if (!operand->type.is_array()) return operand;
  if (!operand->space) throw Refusal{at, "store this value in a variable to use its array"};
  if (Variable* root = root_variable(*operand)) root->varies = true;
  return operation(pointer_to(*operand->type.element, *operand->space, at), "$0", {operand}, at);
}

Operand Semantics::condition(Operand operand) {
  return convert(value(operand), bool_type());
}

Operand Semantics::lvalue(Operand operand) {
  if (operand->kind != Expression::Kind::choice) return operand;
  const Operand yes = lvalue(operand->operands[1]);
  const Operand no = lvalue(operand->operands[2]);
  if (!yes->space || !no->space) return operand;
  const Position at = operand->at;
  return indirection(choice(operand->operands[0], address(yes, at), address(no, at), at), at);
}

Operand Semantics::convert(Operand operand, const Type& type) {
  if (type.is_reference) return bind(operand, type);
  if (is_untyped_list(*operand)) return initialize(*operand, type);
  if (type.is_array() && operand->kind == Expression::Kind::string) {
    return initialize(*braces({operand}, operand->at), type);
  }
  const Position at = operand->at;
  operand = value(operand);
  const Type& from = operand->type;
  if (type.is_bool() && from.is_pointer()) return operation(type, "($0 != 0)", {operand}, at);
  if (type.is_arithmetic() && from.is_arithmetic()) return convert_number(operand, type);
  if (type.is_record() && same_type(from, type)) return operand;
  if (type.is_pointer() && match(*operand, type) != Match::none) {
    return convert_pointer(operand, type, at);
  }
  throw Refusal{at, fmt::format("cannot convert '{}' to '{}'", to_string(from), to_string(type))};
}

Operand Semantics::convert_number(Operand operand, const Type& type) {
  const Position at = operand->at;
  if (same_type(operand->type, type)) return operand;
  const Type& from = operand->type;
  const bool truncates = from.is_floating() && type.kind == Type::Kind::integer;
  // The hardware converts to 32 or 64 bits, and a narrower type takes the low ones.
  const Type wide = integer_type(type.bytes == 8 ? 8 : 4, type.is_signed);
  if (operand->is_constant()) {
    const Constant& known = operand->value;
    return constant(convert_constant(truncates ? truncated(known, wide) : known, type), at);
  }
  if (type.is_bool()) return operation(type, "($0 != 0)", {operand}, at);
  if (!truncates) return operation(type, "(($T)$0)", {operand}, at);
  if (module_.target.inline_ptx) {
    const std::string instruction =
        fmt::format("cvt.rzi.{}.{}", ptx_type_name(wide), ptx_type_name(from));
    return convert_number(operation(wide, ptx_pattern(instruction, wide, {operand}), {operand}, at),
                          type);
  }
  module_.support.insert(Support::arithmetic);
  const std::string pattern = fmt::format("weft_{}_to_$T($0)", opencl_scalar_name(from));
  return convert_number(operation(wide, pattern, {operand}, at), type);
}

Operand Semantics::convert_pointer(Operand operand, const Type& type, Position at) {
  if (is_null(*operand)) {
    return module_.add({.kind = Expression::Kind::constant,
                        .type = unqualified(type),
                        .at = at,
                        .value = integer_constant(0)});
  }
  const Operand source = operand->type.is_pointer() ? operand : pointer_behind(*operand);
  if (source == nullptr) {
    throw Refusal{at,
                  "cannot tell which memory this integer points into: add offsets to a "
                  "char pointer instead"};
  }
  unify_spaces(type, source->type, at);
  return operation(type, "(($T)$0)", {operand}, at);
}

Operand Semantics::bind(Operand operand, const Type& reference) {
  const Type& target = *reference.element;
  const Position at = operand->at;
  if (match(*operand, reference) == Match::none) {
    throw Refusal{at, fmt::format("cannot bind '{}' to this '{}'", to_string(reference),
                                  to_string(operand->type))};
  }
  if (!operand->space || !same_type(operand->type, target)) {
    const Operand copy = temporary(with_fresh_spaces(target), at);
    operand = indirection(comma(assign("=", copy, operand, at), address(copy, at), at), at);
  }
  Type pointer = reference;
  pointer.is_reference = false;
  return convert_pointer(address(operand, at), pointer, at);
}

Operand Semantics::cast(Operand operand, const Type& type, Position at) {
  if (type.is_void()) {
    return operation(type, "((void)$0)", {operand->type.is_void() ? operand : value(operand)}, at);
  }
  if (type.is_reference) {
    if (!operand->space) return indirection(bind(operand, type), at);
    const Type pointer = pointer_to(*type.element, *type.space, at);
    return indirection(convert_pointer(address(operand, at), pointer, at), at);
  }
  if (!is_untyped_list(*operand)) operand = value(operand);
  const Type& from = operand->type;
  if (type.is_pointer() && (from.is_pointer() || from.is_integral())) {
    return convert_pointer(operand, type, at);
  }
  if (type.kind == Type::Kind::integer && from.is_pointer()) {
    return operation(type, "(($T)(size_t)$0)", {operand}, at);
  }
  const Operand converted = convert(operand, type);
  return converted->space ? operation(type, "$0", {converted}, at) : converted;
}

}  // namespace weft::source::cuda
