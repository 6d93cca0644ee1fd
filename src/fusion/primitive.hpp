#pragma once

#include <cstddef>
#include <string_view>

#include <weft/type.hpp>

namespace weft::fusion {

/// One of the operations that expressions are made of.
struct Primitive {
  /// What becomes of the operands' types.
  enum class Rule {
    /// They take their common type, and so does the result.
    common,
    /// The same, but integers become f32.
    floating,
    /// The same, but floating types are refused.
    integer,
    /// They take their common type, and the result is a truth: an i32 of 1 or 0.
    comparison,
    /// They become truths, and so is the result.
    logic,
    /// The first becomes a truth, and the rest are common.
    choice,
    /// The result's type is given.
    cast,
  };

  /// As <weft/expression.hpp> spells it.
  std::string_view name;
  std::size_t arity;
  Rule rule;
  /// OpenCL C, on vectors {a}, {b} and {c}. {T} is the last one's type; {S} and {U} are the signed
  /// and unsigned integers of its size.
  std::string_view code{};
  /// Where integers need other code.
  std::string_view integer_code{};
  /// Where f64 does.
  std::string_view double_code{};

  bool gives_truth() const { return rule == Rule::comparison || rule == Rule::logic; }
  std::string_view code_for(Scalar type) const {
    if (type == Scalar::f64 && !double_code.empty()) return double_code;
    return is_integer(type) && !integer_code.empty() ? integer_code : code;
  }
};

const Primitive& find_primitive(std::string_view name, std::size_t arity);

/// The type to compute with: f32 for f16 and bf16.
constexpr Scalar value_type(Scalar type) {
  return type == Scalar::f16 || type == Scalar::bf16 ? Scalar::f32 : type;
}

constexpr bool is_unsigned(Scalar type) {
  return type == Scalar::u8 || type == Scalar::u16 || type == Scalar::u32 || type == Scalar::u64;
}

/// The signed integer of 1, 2, 4 or 8 bytes.
constexpr Scalar signed_type(std::size_t bytes) {
  return bytes == 1   ? Scalar::i8
         : bytes == 2 ? Scalar::i16
         : bytes == 4 ? Scalar::i32
                      : Scalar::i64;
}

}  // namespace weft::fusion
