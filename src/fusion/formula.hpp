// An expression without its views and numbers, which is all that its kernel depends on.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <weft/expression.hpp>

#include "dispatch/problem.hpp"
#include "fusion/primitive.hpp"

namespace weft::fusion {

/// An operation that takes an expression has this many optional inputs, and then its output.
inline constexpr std::size_t max_inputs = dispatch::max_operands - 1;
/// For one kernel. Compilers take more than linear time over a long formula.
inline constexpr std::size_t max_operations = 256;

inline constexpr Scalar iota_type = Scalar::i64;

struct UserFunction {
  std::string name;
  std::string source;
  /// Of the source, which it stands for in a formula's text.
  std::string digest;
  Scalar result;
  std::vector<Scalar> parameters;
};

/// A primitive, or else a user's function.
struct Callee {
  const Primitive* primitive = nullptr;
  std::shared_ptr<const UserFunction> function{};
  /// The bits of the primitive "literal", in the type that it is computed with.
  std::optional<std::uint64_t> literal{};

  std::string_view name() const { return function ? function->name : primitive->name; }
};

/// One value of a formula.
struct Instruction {
  enum class Kind { input, iota, number, operation };

  Kind kind;
  Scalar type;
  Callee callee{};
  /// Earlier instructions.
  std::vector<std::size_t> operands{};
  /// An iota's.
  std::size_t axis = 0;
};

/// Its inputs are a problem's first operands, and its numbers a call's scalars, both in the order
/// of their instructions. The last instruction is the result.
struct Formula : dispatch::Code {
  explicit Formula(std::vector<Instruction> instructions);

  static const Formula& of(const dispatch::CodeRef& code) {
    return static_cast<const Formula&>(*code.code);
  }
  /// A problem that takes an expression has it as its first code.
  static const Formula& in(const dispatch::Problem& problem) { return of(problem.code[0]); }

  Scalar type() const { return instructions.back().type; }
  std::size_t count(Instruction::Kind kind) const;
  /// Whether it calls a function such as `sin`, which a compiler inlines as much code.
  bool has_long_functions() const;
  std::span<const dispatch::Operand> inputs_in(const dispatch::Problem& problem) const {
    return std::span{problem.operands}.first(count(Instruction::Kind::input));
  }

  std::vector<Instruction> instructions;
  /// Those of its iotas, in order.
  std::vector<std::size_t> iota_axes{};
};

/// An expression as the parts of a call. The views are the expression's own.
struct Lowered {
  dispatch::CodeRef formula{};
  std::array<const View*, dispatch::max_operands> views{};
  dispatch::Scalars scalars{};
};

/// Whether one kernel of at most so many inputs can take an expression. An iota counts as one.
bool fits(const Expression& expression, std::size_t inputs);

/// Nothing if it does not fit. Allocates nothing for a leaf, nor for an operation seen before.
std::optional<Lowered> lower(const Expression& expression, std::size_t inputs = max_inputs);

/// An expression of placeholders, as a formula and where its calls find their parts.
struct Abstraction {
  dispatch::CodeRef formula{};
  /// The number of each input's placeholder.
  std::vector<std::size_t> inputs{};
  /// Likewise, or else the number itself.
  std::vector<std::variant<std::size_t, dispatch::Number>> numbers{};
};

/// `are_numbers` tells which placeholders stand for host numbers. Nothing if it does not fit.
/// Throws InvalidArgument if it has any other view, or lacks one that stands for a view.
std::optional<Abstraction> abstract(const Expression& expression,
                                    const std::vector<bool>& are_numbers);

dispatch::Number number_of(const detail::Constant& constant);

/// The opposite of `lower`: a formula as an expression, with these in place of its inputs.
Expression raise(const Formula& formula, std::span<const Expression> inputs,
                 const dispatch::Scalars& numbers);

/// Stands for an input where only the formula is wanted. Different numbers give different inputs.
View placeholder(std::size_t number, Scalar type);

}  // namespace weft::fusion
