#pragma once

#include "dispatch/operation.hpp"

namespace weft::ops::gemm {

/// The places of a problem's operands, attributes and scalars.
enum OperandPlace : std::size_t { a_place, b_place, bias_place, c_place };
enum AttributePlace : std::size_t { activation_place, tf32_place };
enum ScalarPlace : std::size_t { alpha_place, beta_place };

inline bool is_short_float(Scalar type) {
  return type == Scalar::f16 || type == Scalar::bf16;
}

/// The type in which products of this one are added up.
inline Scalar accumulator_type(Scalar type) {
  return is_short_float(type) ? Scalar::f32 : type;
}

/// Whether the problem is in f32, and the caller lets it be rounded to TF32.
inline bool may_use_tf32(const dispatch::Problem& problem) {
  return problem.operands[a_place].type == Scalar::f32 && problem.attributes[tf32_place] != 0;
}

extern const dispatch::Variant hopper_variant;
extern const dispatch::Variant mma_variant;
extern const dispatch::Variant nvidia_variant;
extern const dispatch::Variant cpu_variant;
extern const dispatch::Variant portable_variant;
extern const dispatch::Variant naive_variant;

}  // namespace weft::ops::gemm
