#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "source/cuda/builtins.hpp"
#include "source/cuda/tree.hpp"

namespace weft::source::cuda {

using Operand = const Expression*;
using Operands = std::vector<Operand>;

/// How well an argument suits a parameter, best first.
enum class Match { exact, adds_const, promotion, conversion, none };

Match match(const Expression& argument, const Type& parameter);

/// Of a binary operator, from 1 for `||` upwards; 0 for any other text.
int precedence_of(std::string_view operation);

/// Builds expressions by C++'s rules: checks the operands, writes out each conversion, folds
/// constants and unifies address spaces. What it is given wrongly it refuses.
class Semantics {
 public:
  /// There is no routine at file scope.
  Semantics(Module& module, Routine* routine) : module_{module}, routine_{routine} {}

  // Leaves and conversions.
  Operand constant(const Constant& value, Position at);
  Operand string(const std::string& bytes, Position at);
  Operand null_pointer(Position at);
  Operand variable(Variable& variable, Position at);
  /// A new variable of the routine, which starts as zero.
  Operand temporary(const Type& type, Position at);
  Operand operation(const Type& type, std::string pattern, Operands operands, Position at,
                    Cooperation cooperation = Cooperation::none);
  /// Turns an array into a pointer, and refuses what has no value.
  Operand value(Operand operand);
  /// As in an initialization or a call; to a reference, it binds.
  Operand convert(Operand operand, const Type& type);
  Operand cast(Operand operand, const Type& type, Position at);
  Operand condition(Operand operand);
  /// Makes `c ? a : b` an lvalue if both arms are, for the few places that need it to be one.
  Operand lvalue(Operand operand);

  // Initializers.
  /// Braces whose type `convert` will supply.
  Operand braces(Operands items, Position at);
  /// What empty braces give: zeros, and the default values of fields.
  Operand zero(const Type& type, Position at);

  // Operators.
  Operand unary(std::string_view operation, Operand operand, Position at);
  Operand binary(std::string_view operation, Operand left, Operand right, Position at);
  /// `=` or a compound assignment.
  Operand assign(std::string_view operation, Operand target, Operand source, Position at);
  Operand increment(std::string_view operation, Operand target, bool is_prefix, Position at);
  Operand choice(Operand test, Operand yes, Operand no, Position at);
  Operand comma(Operand first, Operand second, Position at);
  Operand address(Operand operand, Position at);
  Operand indirection(Operand pointer, Position at);
  Operand subscript(Operand array, Operand index, Position at);
  Operand member(Operand object, std::string_view name, Position at);

  // Calls.
  /// The arguments have been converted.
  Operand call(Routine& callee, Operands arguments, Position at);
  /// Null if CUDA has no function of this name that takes these arguments.
  Operand builtin_call(std::string_view name, const Operands& arguments, Position at);
  /// `threadIdx` and its like; null for any other name.
  Operand builtin_variable(std::string_view name, Position at);
  bool is_builtin_function(std::string_view name);

 private:
  Operand convert_number(Operand operand, const Type& type);
  Operand convert_pointer(Operand operand, const Type& type, Position at);
  Operand bind(Operand operand, const Type& reference);
  Operand initialize(const Expression& list, const Type& type);
  Operand initialize_next(std::span<const Operand>& items, const Type& type);
  Operand initialize_members(std::span<const Operand>& items, const Type& type, Position at);
  Operand arithmetic(std::string_view operation, const Type& type, Operand left, Operand right,
                     Position at);
  Operand shift(std::string_view operation, Operand left, Operand right, Position at);
  Operand pointer_operation(std::string_view operation, Operand left, Operand right, Position at);
  Operand vector_operation(std::string_view operation, Operand left, Operand right, Position at);
  Operand modification(Operand target, std::string pattern, Operands sources, Position at);
  Operand table_call(const BuiltinUse& use, Operands arguments, Position at);
  /// Of two floats, or two vectors of them.
  Operand rounded_quotient(Operand dividend, Operand divisor, Position at);
  Operand print(const Operands& arguments, Position at);

  Module& module_;
  Routine* routine_;
};

}  // namespace weft::source::cuda
