// Needs cl_khr_fp16. Each operation stands alone, since a driver may work a chain out in floats.
#include "harness.h"
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define CONSTANT(x) ((half)(x##f))
constant half steps[] = {CONSTANT(0.1), CONSTANT(-65504.0), CONSTANT(6e-8), CONSTANT(-0.0)};

kernel void halves(BUFFERS) {
  BEGIN;
  half a = convert_half(WILD(float, 0)), b = convert_half_rtz(TAME(float, 0));
  half4 u = convert_half4_rtp(WILD(float4, 1)), v = convert_half4(TAME(float4, 1));
  // clang-format off
  PUT_REAL(half, a + b) PUT_REAL(half, a - b) PUT_REAL(half, a * b) PUT_REAL(half, a / b)
  PUT_REAL(half, -a) PUT_REAL(half, b * CONSTANT(0.3)) PUT_REAL(half, a < b ? a : b)
  PUT_REAL(half4, u * v) PUT_REAL(half4, u.wzyx + (half4)CONSTANT(1.5))
  PUT_REAL(half4, u > v ? u : v) PUT_REAL(half4, select(u, v, ANY(short4, 0)))
  PUT(half, steps[ANY(uint, 0) % 4]), PUT(half, (half)INFINITY), PUT(ushort, as_ushort(b));
  // clang-format on
  PUT(int, a < b), PUT(int, !(a >= b)), PUT(short4, u != v), PUT(short4, isnan(u));
  PUT(int, isinf(a)), PUT(short4, signbit(v - (half4)CONSTANT(2.0))), PUT(int, isnormal(a));
  PUT(int, (int)b), PUT(uchar4, convert_uchar4_sat_rte(v)), PUT(half, (half)ANY(char, 0));
  PUT(half4, convert_half4_rtn(ANY(short4, 1))), PUT(float4, convert_float4(v));
  PUT(half, sqrt(b)), PUT(half4, exp(v)), PUT(half, fma(b, b, v.x)), PUT(half, dot(v, v));
  PUT(half4, clamp(v, CONSTANT(1.0), CONSTANT(2.0))), PUT(half, ldexp(b, -3));
  half whole, copy[4];
  PUT(half, fract(b, &whole)), PUT(half, whole);
  vstore4(v, 0, copy);
  PUT(half2, vload2(1, copy)), PUT(float, vload_half(1, copy));
}
