#include "fusion/primitive.hpp"

#include <fmt/core.h>
#include <weft/error.hpp>

namespace weft::fusion {
namespace {

using Rule = Primitive::Rule;

// Signed integers go through unsigned ones, since only those wrap around by definition. No divisor
// may be 0, nor -1 under the least integer: a CPU traps on both.
constexpr Primitive primitives[] = {
    {"cast", 1, Rule::cast},
    {"literal", 0, Rule::cast},
    {"operator+", 2, Rule::common, "{a} + {b}", "as_{T}(as_{U}({a}) + as_{U}({b}))"},
    {"operator-", 2, Rule::common, "{a} - {b}", "as_{T}(as_{U}({a}) - as_{U}({b}))"},
    {"operator*", 2, Rule::common, "{a} * {b}", "as_{T}(as_{U}({a}) * as_{U}({b}))"},
    {"operator/", 2, Rule::common, "{a} / {b}",
     "abs({b}) <= ({U})1 ? as_{T}(as_{U}({a}) * as_{U}({b}))"
     " : {a} / select({b}, ({T})1, abs({b}) <= ({U})1)"},
    {"operator%", 2, Rule::common, "weft_fmod_{T}({a}, {b})",
     "{a} % select({b}, ({T})1, abs({b}) <= ({U})1)"},
    {"operator-", 1, Rule::common, "-{a}", "as_{T}(-as_{U}({a}))"},
    {"abs", 1, Rule::common, "fabs({a})", "as_{T}(abs({a}))"},

    {"operator&", 2, Rule::integer, "{a} & {b}"},
    {"operator|", 2, Rule::integer, "{a} | {b}"},
    {"operator^", 2, Rule::integer, "{a} ^ {b}"},
    {"operator~", 1, Rule::integer, "~{a}"},
    {"operator<<", 2, Rule::integer, "as_{T}(as_{U}({a}) << as_{U}({b}))"},
    {"operator>>", 2, Rule::integer, "{a} >> {b}"},

    {"operator<", 2, Rule::comparison, "{a} < {b}"},
    {"operator<=", 2, Rule::comparison, "{a} <= {b}"},
    {"operator>", 2, Rule::comparison, "{a} > {b}"},
    {"operator>=", 2, Rule::comparison, "{a} >= {b}"},
    {"operator==", 2, Rule::comparison, "{a} == {b}"},
    {"operator!=", 2, Rule::comparison, "{a} != {b}"},
    {"isnan", 1, Rule::comparison, "{a} != {a}"},
    {"isinf", 1, Rule::comparison, "isinf({a})", "({S})0"},
    {"signbit", 1, Rule::comparison, "as_{S}({a}) < ({S})0", "{a} < ({T})0"},
    {"operator&&", 2, Rule::logic, "{a} & {b}"},
    {"operator||", 2, Rule::logic, "{a} | {b}"},
    {"operator!", 1, Rule::logic, "{a} ^ 1"},
    {"select", 3, Rule::choice, "convert_{S}({a} != 0) ? {b} : {c}"},

    {"minimum", 2, Rule::common, "{b} < {a} || {b} != {b} ? {b} : {a}", "min({a}, {b})"},
    {"maximum", 2, Rule::common, "{b} > {a} || {b} != {b} ? {b} : {a}", "max({a}, {b})"},
    {"relu", 1, Rule::common, "WEFT_RELU({a})", "max({a}, ({T})0)"},
    {"floor", 1, Rule::common, "floor({a})", "{a}"},
    {"ceil", 1, Rule::common, "ceil({a})", "{a}"},
    {"trunc", 1, Rule::common, "trunc({a})", "{a}"},
    {"round", 1, Rule::common, "round({a})", "{a}"},
    {"rint", 1, Rule::common, "rint({a})", "{a}"},

    {"sqrt", 1, Rule::floating, "sqrt({a})"},
    {"rsqrt", 1, Rule::floating, "rsqrt({a})"},
    {"exp", 1, Rule::floating, "exp({a})"},
    {"exp2", 1, Rule::floating, "exp2({a})"},
    {"expm1", 1, Rule::floating, "expm1({a})"},
    {"log", 1, Rule::floating, "log({a})"},
    {"log2", 1, Rule::floating, "log2({a})"},
    {"log10", 1, Rule::floating, "log10({a})"},
    {"log1p", 1, Rule::floating, "log1p({a})"},
    {"sin", 1, Rule::floating, "weft_sin_{T}({a}, {a})", {}, "sin({a})"},
    {"cos", 1, Rule::floating, "weft_cos_{T}({a}, {a})", {}, "cos({a})"},
    {"tan", 1, Rule::floating, "weft_tan_{T}({a}, {a})", {}, "tan({a})"},
    {"asin", 1, Rule::floating, "asin({a})"},
    {"acos", 1, Rule::floating, "acos({a})"},
    {"atan", 1, Rule::floating, "atan({a})"},
    {"sinh", 1, Rule::floating, "sinh({a})"},
    {"cosh", 1, Rule::floating, "cosh({a})"},
    {"tanh", 1, Rule::floating, "tanh({a})"},
    {"asinh", 1, Rule::floating, "asinh({a})"},
    {"acosh", 1, Rule::floating, "acosh({a})"},
    {"atanh", 1, Rule::floating, "atanh({a})"},
    {"erf", 1, Rule::floating, "erf({a})"},
    {"pow", 2, Rule::floating, "pow({a}, {b})", {}, "weft_pow_{T}({a}, {b})"},
    {"atan2", 2, Rule::floating, "atan2({a}, {b})"},
    {"hypot", 2, Rule::floating, "hypot({a}, {b})"},
    {"copysign", 2, Rule::floating, "copysign({a}, {b})"},
    {"nextafter", 2, Rule::floating, "nextafter({a}, {b})"},
    {"sigmoid", 1, Rule::floating, "1.0f / (1.0f + exp(-{a}))"},
    {"gelu", 1, Rule::floating, "weft_gelu_{T}({a})"},
};

}  // namespace

const Primitive& find_primitive(std::string_view name, std::size_t arity) {
  for (const Primitive& primitive : primitives) {
    if (primitive.arity == arity && primitive.name == name) return primitive;
  }
  throw InvalidArgument{fmt::format("expressions have no {} of {} operands", name, arity)};
}

}  // namespace weft::fusion
