// The vector functions of OpenCL C that some drivers get wrong for unusual operands, and then in
// the other components too. Here the vector function sees ordinary operands alone, and a scalar one
// takes each of the others. So a component's value decides how it is computed, and no neighbour
// does.
#pragma once

#include <weft/common/vectors.cl>

#define VECTOR_OF(scalar) WEFT_JOIN(scalar, FUSION_WIDTH)

// Defines weft_NAME_TYPE(a, b) on vectors. `call(a, b)` is the function on vectors and
// `call_one(a, b)` on scalars. `is_ordinary(a, b)` must hold for ones.
#define WEFT_DEFINE_GUARDED(name, type, Mask, call, call_one, is_ordinary)                \
  static inline VECTOR_OF(type)                                                           \
      VECTOR_OF(weft_##name##_##type)(VECTOR_OF(type) a, VECTOR_OF(type) b) {             \
    const VECTOR_OF(Mask) ordinary = is_ordinary(a, b);                                   \
    const VECTOR_OF(type) ones = 1;                                                       \
    const VECTOR_OF(type) results = call(ordinary ? a : ones, ordinary ? b : ones);       \
    if (all(ordinary)) return results;                                                    \
    type each_a[FUSION_WIDTH], each_b[FUSION_WIDTH], each_result[FUSION_WIDTH];           \
    VECTOR_OF(vstore)(a, 0, each_a);                                                      \
    VECTOR_OF(vstore)(b, 0, each_b);                                                      \
    VECTOR_OF(vstore)(results, 0, each_result);                                           \
    _Pragma("nounroll") for (uint component = 0; component < FUSION_WIDTH; ++component) { \
      if (!(is_ordinary(each_a[component], each_b[component])))                           \
        each_result[component] = call_one(each_a[component], each_b[component]);          \
    }                                                                                     \
    return VECTOR_OF(vload)(0, each_result);                                              \
  }

// From 2^23 on, one component sends all to a range reduction that is wrong for small angles.
#define WEFT_IS_SMALL_ANGLE(a, b) (fabs(a) < 0x1p23f)
#define WEFT_SIN(a, b) sin(a)
#define WEFT_COS(a, b) cos(a)
#define WEFT_TAN(a, b) tan(a)
WEFT_DEFINE_GUARDED(sin, float, int, WEFT_SIN, WEFT_SIN, WEFT_IS_SMALL_ANGLE)
WEFT_DEFINE_GUARDED(cos, float, int, WEFT_COS, WEFT_COS, WEFT_IS_SMALL_ANGLE)
WEFT_DEFINE_GUARDED(tan, float, int, WEFT_TAN, WEFT_TAN, WEFT_IS_SMALL_ANGLE)

// Defines weft_long_division_TYPE, which is fmod on the significands as integers. `bits` is the
// number that the type stores of them.
#define WEFT_DEFINE_LONG_DIVISION(type, Bits, bits)                                               \
  static inline type weft_long_division_##type(type a, type b) {                                  \
    const ulong a_bits = as_##Bits(a) << 1 >> 1, b_bits = as_##Bits(b) << 1 >> 1;                 \
    if (!isfinite(a) || isnan(b) || b_bits == 0) return NAN;                                      \
    if (a_bits < b_bits) return a;                                                                \
    const ulong a_exponent = max(a_bits >> bits, 1UL), b_exponent = max(b_bits >> bits, 1UL);     \
    const ulong divisor = b_bits - ((b_exponent - 1) << bits);                                    \
    ulong rest = (a_bits - ((a_exponent - 1) << bits)) % divisor;                                 \
    for (int left = a_exponent - b_exponent; left > 0; left -= 63 - bits)                         \
      rest = (rest << min(left, 63 - bits)) % divisor;                                            \
    return copysign(rest * ((type)1 / (1UL << bits)) * as_##type((Bits)(b_exponent << bits)), a); \
  }

// A driver's fmod may run for minutes, even on ordinary operands, so it is not used. A short
// quotient is at most 1 off. The remainder shows that, and with the right one it is exact.
#define WEFT_DEFINE_FMOD(type, Mask, Bits, bits, is_ordinary)                                      \
  static inline VECTOR_OF(type) weft_short_division_##type(VECTOR_OF(type) a, VECTOR_OF(type) b) { \
    VECTOR_OF(type) quotient = trunc(fabs(a) / fabs(b));                                           \
    const VECTOR_OF(type) rest = fma(-quotient, fabs(b), fabs(a));                                 \
    quotient = rest < 0 ? quotient - 1 : rest >= fabs(b) ? quotient + 1 : quotient;                \
    return copysign(fma(-quotient, fabs(b), fabs(a)), a);                                          \
  }                                                                                                \
  WEFT_DEFINE_LONG_DIVISION(type, Bits, bits)                                                      \
  WEFT_DEFINE_GUARDED(fmod, type, Mask, weft_short_division_##type, weft_long_division_##type,     \
                      is_ordinary)

#define WEFT_HAS_QUOTIENT_BELOW(limit, a, b) \
  (fabs(b) > 0x1p-100f && fabs(b) < 0x1p100f && fabs(a) < fabs(b) * limit)
#define WEFT_HAS_SHORT_FLOAT_QUOTIENT(a, b) WEFT_HAS_QUOTIENT_BELOW(0x1p20f, a, b)
WEFT_DEFINE_FMOD(float, int, uint, 23, WEFT_HAS_SHORT_FLOAT_QUOTIENT)

#ifdef cl_khr_fp64
#define WEFT_HAS_SHORT_DOUBLE_QUOTIENT(a, b) WEFT_HAS_QUOTIENT_BELOW(0x1p49, a, b)
WEFT_DEFINE_FMOD(double, long, ulong, 52, WEFT_HAS_SHORT_DOUBLE_QUOTIENT)

// One base that is 0 or denormal spoils the logarithms of all.
#define WEFT_HAS_NORMAL_BASE(a, b) (fabs(a) >= DBL_MIN && fabs(a) <= DBL_MAX && fabs(b) < 0x1p50)
WEFT_DEFINE_GUARDED(pow, double, long, pow, pow, WEFT_HAS_NORMAL_BASE)
#endif
