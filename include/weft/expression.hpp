#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string_view>
#include <type_traits>
#include <variant>

#include <weft/view.hpp>

namespace weft {

class Expression;

namespace fusion {
struct Node;
struct UserFunction;
}  // namespace fusion

namespace detail {

template <class T>
concept HostNumber = ShortFloat<T> ||(std::is_arithmetic_v<T>&& scalar_of<T>() != Scalar::opaque);

template <class T>
concept ArrayTerm =
    std::same_as<T, Expression> || std::derived_from<T, View> || std::derived_from<T, RawBuffer>;

/// Arrays and numbers, with at least one array. All else keeps its own operators and functions.
template <class... T>
concept Terms = ((ArrayTerm<T> || HostNumber<T>)&&...) && (ArrayTerm<T> || ...);

/// A host number in an expression.
struct Constant {
  std::variant<std::int64_t, std::uint64_t, double> value;
  Scalar type;
  /// Whether it yields to the type of what it meets.
  bool is_weak = true;
};

struct Iota {
  std::size_t axis;
};

}  // namespace detail

/// Arithmetic on views, buffers and host numbers, element by element, that `evaluate` or `reduce`
/// will carry out in one kernel. It shares its buffers, and reads them only then. Making one
/// allocates on the host; one that is kept runs again without that. Threads may share it.
///
/// Shapes broadcast by NumPy's rule. Operands take a common type, in which f16 and bf16 count as
/// f32, and host numbers yield to arrays: docs/suite/fusion.md has the rules. Shapes or types that
/// do not agree throw InvalidArgument where they meet.
class WEFT_API Expression {
 public:
  Expression(const View& view);
  Expression(const RawBuffer& buffer);
  template <detail::HostNumber T>
  Expression(T number) : state_{constant(number)} {}

  Shape shape() const;
  Scalar type() const;

  Expression& operator+=(const Expression& other);
  Expression& operator-=(const Expression& other);
  Expression& operator*=(const Expression& other);
  Expression& operator/=(const Expression& other);

  /// For the library's own use.
  using State =
      std::variant<View, detail::Constant, detail::Iota, std::shared_ptr<const fusion::Node>>;
  explicit Expression(std::in_place_t, State state);
  // Moving copies, so that an Expression is never empty.
  Expression(const Expression&) = default;
  Expression& operator=(const Expression&) = default;
  const State& state() const { return state_; }

 private:
  template <class T>
  static detail::Constant constant(T number) {
    if constexpr (ShortFloat<T>) {
      return {double{static_cast<float>(number)}, Scalar::f32};
    } else if constexpr (std::is_floating_point_v<T>) {
      return {double{number}, Scalar::f32};
    } else {
      using Wide = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
      return {static_cast<Wide>(number), detail::scalar_of<decltype(+number)>()};
    }
  }

  State state_;
};

namespace detail {

using FunctionState = std::shared_ptr<const fusion::UserFunction>;

WEFT_API Expression apply(std::string_view primitive, std::initializer_list<Expression> operands);
WEFT_API Expression apply(const FunctionState& function,
                          std::initializer_list<Expression> operands);
WEFT_API FunctionState define_function(std::string_view name, std::string_view source,
                                       Scalar result, std::initializer_list<Scalar> parameters);

}  // namespace detail

/// Each element's index along an axis, as an i64 that takes no memory. It has no shape of its own:
/// the axis is one of the output of `evaluate`, or of the expression that is reduced, and that call
/// throws InvalidArgument if there is none such.
WEFT_API Expression iota(std::size_t axis);

/// To a floating type it rounds to the nearest. From floating to integer it truncates and
/// saturates, and NaN gives 0. Between integers it wraps around.
WEFT_API Expression cast(const Expression& x, Scalar type);

template <detail::HostNumber T>
Expression cast(const Expression& x) {
  return cast(x, detail::scalar_of<T>());
}

/// A host number, cast to a type and compiled into the kernel. It counts as an array of that type,
/// and not among a kernel's numbers, but each value costs a build. Throws InvalidArgument if
/// `number` is no host number, or does not fit.
WEFT_API Expression literal(const Expression& number, Scalar type);

#define WEFT_UNARY(name)              \
  template <detail::Terms X>          \
  Expression name(const X& x) {       \
    return detail::apply(#name, {x}); \
  }
#define WEFT_BINARY(name)                                                \
  template <class A, class B>                                            \
  requires detail::Terms<A, B> Expression name(const A& a, const B& b) { \
    return detail::apply(#name, {a, b});                                 \
  }

// clang-format off

/// Integers wrap around. Their `/` and `%` truncate, as in C, and give 0 for a divisor of 0.
WEFT_BINARY(operator+) WEFT_BINARY(operator-) WEFT_BINARY(operator*) WEFT_BINARY(operator/)
WEFT_BINARY(operator%) WEFT_UNARY(operator-) WEFT_UNARY(abs)

/// For integers. A shift's count is taken modulo the type's bits.
WEFT_BINARY(operator&) WEFT_BINARY(operator|) WEFT_BINARY(operator^) WEFT_UNARY(operator~)
WEFT_BINARY(operator<<) WEFT_BINARY(operator>>)

/// These give 1 or 0, and take all but 0 as true. Both sides are always evaluated.
WEFT_BINARY(operator<) WEFT_BINARY(operator<=) WEFT_BINARY(operator>) WEFT_BINARY(operator>=)
WEFT_BINARY(operator==) WEFT_BINARY(operator!=) WEFT_UNARY(isnan) WEFT_UNARY(isinf)
WEFT_UNARY(signbit) WEFT_BINARY(operator&&) WEFT_BINARY(operator||) WEFT_UNARY(operator!)

/// A NaN wins.
WEFT_BINARY(minimum) WEFT_BINARY(maximum) WEFT_UNARY(relu)

/// As in C. Integers stay as they are.
WEFT_UNARY(floor) WEFT_UNARY(ceil) WEFT_UNARY(trunc) WEFT_UNARY(round) WEFT_UNARY(rint)

/// As accurate as OpenCL C's own. Integers become f32. `gelu` is the exact form, not that of tanh.
WEFT_UNARY(sqrt) WEFT_UNARY(rsqrt) WEFT_BINARY(pow) WEFT_UNARY(exp) WEFT_UNARY(exp2)
WEFT_UNARY(expm1) WEFT_UNARY(log) WEFT_UNARY(log2) WEFT_UNARY(log10) WEFT_UNARY(log1p)
WEFT_UNARY(sin) WEFT_UNARY(cos) WEFT_UNARY(tan) WEFT_UNARY(asin) WEFT_UNARY(acos) WEFT_UNARY(atan)
WEFT_BINARY(atan2) WEFT_UNARY(sinh) WEFT_UNARY(cosh) WEFT_UNARY(tanh) WEFT_UNARY(erf)
WEFT_UNARY(asinh) WEFT_UNARY(acosh) WEFT_UNARY(atanh) WEFT_BINARY(hypot) WEFT_BINARY(copysign)
WEFT_BINARY(nextafter) WEFT_UNARY(sigmoid) WEFT_UNARY(gelu)

#undef WEFT_UNARY
#undef WEFT_BINARY

/// `condition ? a : b`. What is not chosen leaves no trace, even if it is NaN.
template <class Condition, class A, class B>
requires detail::Terms<Condition, A, B>
Expression select(const Condition& condition, const A& a, const B& b) {
  return detail::apply("select", {condition, a, b});
}

template <class X, class Low, class High>
requires detail::Terms<X, Low, High>
Expression clamp(const X& x, const Low& low, const High& high) {
  return minimum(maximum(Expression{x}, low), high);
}

// clang-format on

template <class Signature>
class Function;

/// The user's own OpenCL C function of numbers, for expressions:
///
///     const Function<float(float)> cube{"cube", "float cube(float x) { return x * x * x; }"};
///     evaluate(queue, cube(x) + 1, y);
///
/// Arguments are cast to the signature's types. `source` may hold more than the one function. It is
/// compiled with the first expression that runs it, and a mistake in it then throws BuildError.
template <detail::HostNumber Result, detail::HostNumber... Parameters>
class Function<Result(Parameters...)> {
 public:
  Function(std::string_view name, std::string_view source)
      : state_{detail::define_function(name, source, detail::scalar_of<Result>(),
                                       {detail::scalar_of<Parameters>()...})} {}
  // Moving copies, so that a Function is never empty.
  Function(const Function&) = default;
  Function& operator=(const Function&) = default;

  Expression operator()(
      const std::conditional_t<true, Expression, Parameters>&... arguments) const {
    return detail::apply(state_, {arguments...});
  }

 private:
  detail::FunctionState state_;
};

}  // namespace weft
