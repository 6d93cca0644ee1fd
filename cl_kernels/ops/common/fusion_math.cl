// What a formula calls besides OpenCL C's own functions, on vectors of FUSION_WIDTH numbers.
#pragma once

#include <weft/ops/common/activations.cl>
#include <weft/ops/common/fusion_guards.cl>

typedef VECTOR_OF(float) WeftFloats;

// 2^x, for x from -126 to 0.
WEFT_INLINE WeftFloats weft_small_exp2(WeftFloats x) {
  // This sum rounds x to an integer, and has that in its lowest bits.
  const WeftFloats shifted = x + 0x1.8p23f;
  const WeftFloats rest = x - (shifted - 0x1.8p23f);
  WeftFloats power = 0.00132647424f * rest + 0.00967151765f;
  power = power * rest + 0.0555073358f;
  power = power * rest + 0.240222424f;
  power = power * rest + 0.693147004f;
  power = power * rest + 1.0f;
  return VECTOR_OF(as_float)(VECTOR_OF(as_uint)(power) + (VECTOR_OF(as_uint)(shifted) << 23));
}

// On a CPU this is several times faster than with OpenCL's own functions.
WEFT_INLINE WeftFloats VECTOR_OF(weft_gelu_float)(WeftFloats x) {
  return WEFT_GELU_WITH(weft_small_exp2, x);
}

// weft_odd_float_TYPE rounds to odd: it truncates, and sets the last bit if that lost anything. A
// further rounding to f16 or bf16 then gives what a single one would.
#define WEFT_DEFINE_ROUND_TO_ODD(type, magnitude_type)                           \
  WEFT_INLINE WeftFloats VECTOR_OF(weft_odd_float_##type)(VECTOR_OF(type) x) {   \
    typedef VECTOR_OF(magnitude_type) Bits;                                      \
    const Bits magnitude = abs(x);                                               \
    const Bits spare = (Bits)(8 * sizeof(type) - FLT_MANT_DIG);                  \
    const Bits shift = spare - min(spare, clz(magnitude));                       \
    const Bits kept = magnitude >> shift << shift;                               \
    const Bits odd = kept | min(magnitude - kept, (Bits)1) << shift;             \
    return copysign(VECTOR_OF(convert_float)(odd), VECTOR_OF(convert_float)(x)); \
  }
WEFT_DEFINE_ROUND_TO_ODD(int, uint)
WEFT_DEFINE_ROUND_TO_ODD(uint, uint)
WEFT_DEFINE_ROUND_TO_ODD(long, ulong)
WEFT_DEFINE_ROUND_TO_ODD(ulong, ulong)

#ifdef cl_khr_fp64
WEFT_INLINE WeftFloats VECTOR_OF(weft_odd_float_double)(VECTOR_OF(double) x) {
  const WeftFloats nearest = VECTOR_OF(convert_float)(x);
  const VECTOR_OF(double) back = VECTOR_OF(convert_double)(nearest);
  const VECTOR_OF(int) is_above = VECTOR_OF(convert_int)(back > x);
  const VECTOR_OF(int) is_below = VECTOR_OF(convert_int)(back < x);
  const VECTOR_OF(int) is_beyond = nearest < 0.0f ? is_below : is_above & (nearest > 0.0f);
  return VECTOR_OF(as_float)((VECTOR_OF(as_int)(nearest) + is_beyond) |
                             ((is_above | is_below) & 1));
}

WEFT_INLINE VECTOR_OF(double) VECTOR_OF(weft_gelu_double)(VECTOR_OF(double) x) {
  return WEFT_GELU_double(x);
}
#endif
