#pragma once

#include <optional>

#include <weft/ops/activation.hpp>
#include <weft/quantized.hpp>

#include "dispatch/operation.hpp"

namespace weft::ops::gemm {

/// The places of a problem's operands and scalars.
enum OperandPlace : std::size_t { a_place, b_place, bias_place, c_place };
enum ScalarPlace : std::size_t { alpha_place, beta_place };

struct Options {
  Activation activation = Activation::none;
  bool allow_tf32 = false;
  /// Of b, if it is quantised.
  std::optional<Quantization> format{};

  auto fields() { return std::tie(activation, allow_tf32, format); }
};

inline bool is_short_float(Scalar type) {
  return type == Scalar::f16 || type == Scalar::bf16;
}

/// The type in which products of this one are added up.
inline Scalar accumulator_type(Scalar type) {
  return is_short_float(type) ? Scalar::f32 : type;
}

/// b, or if it is quantised the numbers that it stands for, in a's type.
dispatch::Operand logical_b(const dispatch::Problem& problem);

/// The type that a and b are multiplied in: the wider of the two.
inline Scalar operand_type(const dispatch::Problem& problem) {
  return problem.operands[b_place].type == Scalar::f32 ? Scalar::f32
                                                       : problem.operands[a_place].type;
}

/// Whether one operand is f32, and the other f16 or bf16.
inline bool is_mixed(const dispatch::Problem& problem) {
  return problem.operands[a_place].type != logical_b(problem).type;
}

/// Whether the problem is in f32, and the caller lets it be rounded to TF32.
inline bool may_use_tf32(const dispatch::Problem& problem) {
  return operand_type(problem) == Scalar::f32 && !is_mixed(problem) &&
         problem.options.as<Options>().allow_tf32;
}

extern const dispatch::Variant hopper_variant;
extern const dispatch::Variant mma_variant;
extern const dispatch::Variant nvidia_variant;
extern const dispatch::Variant cpu_variant;
extern const dispatch::Variant portable_variant;
extern const dispatch::Variant naive_variant;

}  // namespace weft::ops::gemm
