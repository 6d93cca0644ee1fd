// Operators and conversions on every scalar type, and on vectors.
#include "harness.h"

// The formatter takes operators in a macro's arguments for pointers and templates.
// clang-format off

#define UNSIGNED_OPERATORS(T, WIDE)                                       \
  {                                                                       \
    T a = ANY(T, 0), b = ANY(T, 1), one = (T)1;                           \
    PUT(T, a + b), PUT(T, a - b), PUT(T, (WIDE)a * b), PUT(T, -a);        \
    PUT(T, a / (b | one)), PUT(T, a % (b | one)), PUT(T, (a & b) ^ (~a | b)); \
    PUT(T, a << b), PUT(T, a >> b), PUT(T, a < b ? a + one : b);          \
  }
#define SIGNED_OPERATORS(T)                                                     \
  {                                                                             \
    T a = ANY(T, 0), b = ANY(T, 1), divisor = (b | (T)2) & ~(T)1;               \
    PUT(T, a / divisor), PUT(T, a % divisor), PUT(T, a >> b);                   \
    PUT(T, (a >> 2) - (b >> 2)), PUT(T, a < b), PUT(T, a >= b), PUT(T, a == b); \
    PUT(T, !a), PUT(T, a && b), PUT(T, a > b || b <= (T)3);                     \
  }

kernel void integers(BUFFERS) {
  BEGIN;
  UNSIGNED_OPERATORS(uchar, uint)
  UNSIGNED_OPERATORS(ushort, uint)
  UNSIGNED_OPERATORS(uint, uint)
  UNSIGNED_OPERATORS(ulong, ulong)
  UNSIGNED_OPERATORS(uchar16, uchar16)
  UNSIGNED_OPERATORS(ushort8, ushort8)
  UNSIGNED_OPERATORS(uint4, uint4)
  UNSIGNED_OPERATORS(ulong2, ulong2)
  SIGNED_OPERATORS(char)
  SIGNED_OPERATORS(short)
  SIGNED_OPERATORS(int)
  SIGNED_OPERATORS(long)
  SIGNED_OPERATORS(char4)
  SIGNED_OPERATORS(short2)
  SIGNED_OPERATORS(int8)
  SIGNED_OPERATORS(long4)

  // The optimiser sums this loop in closed form, with 33 bits.
  uint sum = 0;
  for (uint i = 0; i < (ANY(uint, 2) & 1023); ++i) sum += i;
  PUT(uint, sum);
}

#define REAL_OPERATORS(T, MASK, x, y)                                                      \
  {                                                                                        \
    T a = x, b = y;                                                                        \
    PUT_REAL(T, a + b) PUT_REAL(T, a - b) PUT_REAL(T, a * b) PUT_REAL(T, a / b);           \
    PUT_REAL(T, -a) PUT_REAL(T, a * b + a) PUT_REAL(T, a < b ? a : b);                     \
    PUT(MASK, a < b), PUT(MASK, a <= b), PUT(MASK, a > b), PUT(MASK, a >= b);              \
    PUT(MASK, a == b), PUT(MASK, a != b), PUT(MASK, !(a < b)), PUT(MASK, !(a >= b));       \
    PUT(MASK, a < b || a > b), PUT(MASK, !(a < b || a > b)), PUT(MASK, !(a <= b));         \
    PUT(MASK, !(a > b)), PUT(MASK, isnan(a)), PUT(MASK, isinf(a)), PUT(MASK, isfinite(a)); \
    PUT(MASK, isnormal(a)), PUT(MASK, signbit(a)), PUT(MASK, isordered(a, b));             \
    PUT(MASK, isunordered(a, b)), PUT(MASK, islessgreater(a, b)), PUT(MASK, isequal(a, b)); \
  }

kernel void reals(BUFFERS) {
  BEGIN;
  REAL_OPERATORS(float, int, WILD(float, 0), WILD(float, 1))
  REAL_OPERATORS(float4, int4, WILD(float4, 0), WILD(float4, 1))
  REAL_OPERATORS(double, int, WILD(float, 2), WILD(float, 3))
  REAL_OPERATORS(double2, long2, convert_double2(WILD(float2, 2)), convert_double2(WILD(float2, 3)))
  const float x = TAME(float, 0);
  PUT(float, x * 0.1f), PUT(float, x * FLT_MIN), PUT(float, x - FLT_MAX), PUT(double, x * M_PI);
  PUT(float, x > 1 ? -0.0f : -INFINITY), PUT(uint, as_uint(x > 1 ? as_float(0x7fc01234) : 1e-42f));

  // With contraction, the product is exact or not; the result is within a rounding either way.
  const float small = (float)(ANY(uint, 0) & 255);
  {
#pragma OPENCL FP_CONTRACT ON
    PUT(float, small * small + 3.0f);
  }
}

#define ROUNDED(T, suffix, x)                                                  \
  PUT(T, convert_##T##suffix##_rte(x)), PUT(T, convert_##T##suffix##_rtz(x)), \
      PUT(T, convert_##T##suffix##_rtp(x)), PUT(T, convert_##T##suffix##_rtn(x))
#define TO_INTEGERS(n, suffix, x)                                                             \
  PUT(char##n, convert_char##n##suffix(x)), PUT(uchar##n, convert_uchar##n##suffix(x)),       \
      PUT(short##n, convert_short##n##suffix(x)), PUT(ushort##n, convert_ushort##n##suffix(x)), \
      PUT(int##n, convert_int##n##suffix(x)), PUT(uint##n, convert_uint##n##suffix(x)),       \
      PUT(long##n, convert_long##n##suffix(x)), PUT(ulong##n, convert_ulong##n##suffix(x))

kernel void conversions(BUFFERS) {
  BEGIN;
  TO_INTEGERS(, , ANY(char, 0)), TO_INTEGERS(, , ANY(ushort, 1)), TO_INTEGERS(, , ANY(long, 1));
  TO_INTEGERS(4, , ANY(short4, 0)), TO_INTEGERS(2, , ANY(uint2, 1));
  TO_INTEGERS(, _sat, ANY(int, 0)), TO_INTEGERS(, _sat, ANY(ulong, 1));
  TO_INTEGERS(2, _sat, ANY(long2, 0)), TO_INTEGERS(4, _sat, ANY(uchar4, 1));
  TO_INTEGERS(, , TAME(float, 0) * 30), TO_INTEGERS(2, , TAME(float2, 1) * 30);

  // Not every driver saturates a NaN to zero.
  const float4 wild = select(WILD(float4, 0), (float4)(2.5f), isnan(WILD(float4, 0)));
  TO_INTEGERS(, _sat, wild.x), TO_INTEGERS(2, _sat, wild.zw);
  ROUNDED(int, _sat, wild.y), ROUNDED(uchar4, _sat, wild), ROUNDED(short, , -TAME(float, 1) * 9);
  ROUNDED(float, , ANY(int, 0)), ROUNDED(float, , ANY(ulong, 1)), ROUNDED(float2, , ANY(uint2, 1));
  ROUNDED(double, , ANY(long, 2)), ROUNDED(float, , TAME(float, 0) * M_PI);
  PUT(float, ANY(char, 1)), PUT(double, ANY(uint, 1)), PUT(float4, convert_float4(ANY(short4, 1)));
  PUT(float, ANY(int, 0) > 0), PUT(int, (bool)WILD(float, 0));
  PUT(uchar8, as_uchar8(ANY(long, 0) + 1)), PUT(uint2, as_uint2(TAME(float, 0) * M_PI));
}

kernel void vectors(BUFFERS) {
  BEGIN;
  const int16 wide = ANY(int16, 0);
  int4 a = wide.s0f3a, b = wide.hi.even;
  PUT(int8, (int8)(a.wzyx, b.xx, 7, a.y)), PUT(int16, (int16)(wide.odd, a, b));
  a.xz = b.wy;
  a.s3 = wide.sb;
  PUT(int4, a), PUT(int, any(a)), PUT(int, all(a < b)), PUT(int, any(ANY(char16, 0)));
  PUT(int4, (a < b) & (b != 0) ? a : b), PUT(int4, wide.s0 > 0 ? a : b);

  float3 triple = TAME(float3, 0) * TAME(float, 5);
  triple.y = -triple.x;
  PUT(float2, triple.xy), PUT(float, triple.z), PUT(float4, (float4)(triple, 1));

  const uint lane = ANY(uint, 3) % 4;
  PUT(int, a[lane]);
  b[lane] = 9;
  PUT(int4, b);
}
