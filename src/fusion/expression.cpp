// How expressions are made, and the rules for their types.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include <fmt/core.h>
#include <weft/error.hpp>

#include "base/hash.hpp"
#include "fusion/node.hpp"

namespace weft {
namespace fusion {
namespace {

using detail::Constant;

const Constant* constant_of(const Expression& expression) {
  return std::get_if<Constant>(&expression.state());
}

bool is_truth(const Expression& expression) {
  const Node* node = node_of(expression);
  return node != nullptr && !node->callee.function && node->callee.primitive->gives_truth();
}

bool is_weak(const Expression& expression) {
  const Constant* constant = constant_of(expression);
  return constant != nullptr ? constant->is_weak : is_truth(expression);
}

/// A host number as `cast` would make it on the device, except that it must not overflow.
template <class To, class From>
Constant cast_number(From number, Scalar type) {
  const auto refuse = [&] {
    throw InvalidArgument{fmt::format("the number {} does not fit {}", number, to_string(type)),
                          "cast() the array that it meets to a wider type"};
  };
  if constexpr (!std::is_integral_v<To>) {
    using Value = std::conditional_t<ShortFloat<To>, float, To>;
    const double rounded = static_cast<Value>(static_cast<To>(static_cast<double>(number)));
    if (std::isinf(rounded) && !std::isinf(number)) refuse();
    return {rounded, type, false};
  } else {
    using Limits = std::numeric_limits<To>;
    using Wide = std::conditional_t<Limits::is_signed, std::int64_t, std::uint64_t>;
    if constexpr (std::is_integral_v<From>) {
      if (!std::in_range<To>(number)) refuse();
    } else {
      const double whole = std::trunc(number);
      if (!(whole >= static_cast<double>(Limits::min()) && whole < std::ldexp(1, Limits::digits)))
        refuse();
    }
    return {static_cast<Wide>(number), type, false};
  }
}

/// The narrowest type that holds two, except that any floating type wins over any integer.
Scalar wider_type(std::string_view name, Scalar a, Scalar b) {
  if (is_floating(a) != is_floating(b)) return is_floating(a) ? a : b;
  if (is_unsigned(a) == is_unsigned(b)) return size_of(a) < size_of(b) ? b : a;
  const auto [with_sign, without] = is_unsigned(a) ? std::pair{b, a} : std::pair{a, b};
  if (without == Scalar::u64) {
    throw InvalidArgument{
        fmt::format("{}: no type holds both {} and {}", name, to_string(a), to_string(b)),
        "cast() one of them"};
  }
  return signed_type(std::max(size_of(with_sign), 2 * size_of(without)));
}

Scalar common_type(std::string_view name, std::span<const Expression> operands) {
  const bool all_are_weak = std::ranges::all_of(operands, is_weak);
  std::optional<Scalar> common;
  for (const Expression& operand : operands) {
    const Scalar type = value_type(operand.type());
    // A floating number counts as f32, which every floating array holds.
    if (is_weak(operand) && is_integer(type) && !all_are_weak) continue;
    common = common ? wider_type(name, *common, type) : type;
  }
  return common.value_or(Scalar::i32);
}

/// As an operand, f16 or bf16 needs no cast to be f32.
Expression as_operand(const Expression& x, Scalar type) {
  return value_type(x.type()) == type && constant_of(x) == nullptr ? x : cast(x, type);
}

Expression as_truth(const Expression& x) {
  return is_truth(x) ? x : x != 0;
}

}  // namespace
}  // namespace fusion

// Not inline, since making a variant is slow to compile.
Expression::Expression(const View& view) : state_{view} {}
Expression::Expression(const RawBuffer& buffer) : state_{View{buffer}} {}
Expression::Expression(std::in_place_t, State state) : state_{std::move(state)} {}

Shape Expression::shape() const {
  if (const auto* view = std::get_if<View>(&state_)) return view->shape();
  const fusion::Node* node = fusion::node_of(*this);
  return node != nullptr ? node->shape : Shape{};
}

Scalar Expression::type() const {
  if (const auto* view = std::get_if<View>(&state_)) return view->type();
  if (std::holds_alternative<detail::Iota>(state_)) return fusion::iota_type;
  const fusion::Node* node = fusion::node_of(*this);
  return node != nullptr ? node->type : std::get<detail::Constant>(state_).type;
}

Expression& Expression::operator+=(const Expression& other) {
  return *this = *this + other;
}

Expression& Expression::operator-=(const Expression& other) {
  return *this = *this - other;
}

Expression& Expression::operator*=(const Expression& other) {
  return *this = *this * other;
}

Expression& Expression::operator/=(const Expression& other) {
  return *this = *this / other;
}

Expression iota(std::size_t axis) {
  if (axis >= Shape::max_rank) {
    throw InvalidArgument{fmt::format("iota: no shape has an axis {}", axis),
                          fmt::format("axes count from 0 to at most {}", Shape::max_rank - 1)};
  }
  return Expression{std::in_place, detail::Iota{axis}};
}

Expression cast(const Expression& x, Scalar type) {
  if (type == Scalar::opaque) throw InvalidArgument{"cast needs a type of number, not opaque"};
  if (const detail::Constant* constant = fusion::constant_of(x)) {
    const auto cast_number = [&](auto number) {
      return visit_scalar(type,
                          [&]<class To>(To) { return fusion::cast_number<To>(number, type); });
    };
    return Expression{std::in_place, std::visit(cast_number, constant->value)};
  }
  if (x.type() == type && !fusion::is_weak(x)) return x;
  return fusion::make_node({&fusion::find_primitive("cast", 1)}, type, {x});
}

Expression literal(const Expression& number, Scalar type) {
  if (fusion::constant_of(number) == nullptr)
    throw InvalidArgument{"literal takes a host number, not an array", "cast() an array"};
  const auto bits_of = [&]<class T>(T value) -> std::uint64_t {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<std::uint64_t>(value);
    } else {
      return type == Scalar::f64 ? std::bit_cast<std::uint64_t>(value)
                                 : std::bit_cast<std::uint32_t>(static_cast<float>(value));
    }
  };
  const Expression typed = cast(number, type);
  return fusion::make_node({.primitive = &fusion::find_primitive("literal", 0),
                            .literal = std::visit(bits_of, fusion::constant_of(typed)->value)},
                           type, {});
}

Expression detail::apply(std::string_view name, std::initializer_list<Expression> given) {
  using Rule = fusion::Primitive::Rule;
  const fusion::Primitive& primitive = fusion::find_primitive(name, given.size());
  std::vector<Expression> operands{given};
  const std::size_t truths = primitive.rule == Rule::logic    ? operands.size()
                             : primitive.rule == Rule::choice ? 1
                                                              : 0;
  Scalar type = fusion::common_type(name, std::span{operands}.subspan(truths));
  if (primitive.rule == Rule::floating && is_integer(type)) type = Scalar::f32;
  if (primitive.rule == Rule::integer && is_floating(type)) {
    throw InvalidArgument{fmt::format("{} takes integers, not {}", name, to_string(type)),
                          "cast() its operands, or use &&, || and ! for conditions"};
  }
  for (std::size_t i = 0; i < operands.size(); ++i)
    operands[i] =
        i < truths ? fusion::as_truth(operands[i]) : fusion::as_operand(operands[i], type);
  return fusion::make_node({&primitive}, primitive.gives_truth() ? Scalar::i32 : type,
                           std::move(operands));
}

Expression detail::apply(const FunctionState& function, std::initializer_list<Expression> given) {
  std::vector<Expression> operands;
  for (const Expression& operand : given)
    operands.push_back(fusion::as_operand(operand, function->parameters.at(operands.size())));
  return fusion::make_node({.function = function}, function->result, std::move(operands));
}

detail::FunctionState detail::define_function(std::string_view name, std::string_view source,
                                              Scalar result,
                                              std::initializer_list<Scalar> parameters) {
  constexpr std::string_view letters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
  if (name.empty() || name.find_first_not_of(letters) != std::string_view::npos) {
    throw InvalidArgument{fmt::format("a Function cannot be called '{}'", name),
                          "give its name in OpenCL C first, and then its source"};
  }
  const auto is_storage = [](Scalar type) { return fusion::value_type(type) != type; };
  if (is_storage(result) || std::ranges::any_of(parameters, is_storage)) {
    throw InvalidArgument{fmt::format("the Function '{}' has f16 or bf16 in its signature", name),
                          "those are only stored: take and return float"};
  }
  return std::make_shared<const fusion::UserFunction>(fusion::UserFunction{
      std::string{name}, std::string{source}, base::digest(source), result, parameters});
}

}  // namespace weft
