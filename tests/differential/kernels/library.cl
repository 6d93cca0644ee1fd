// Every instruction of OpenCL.std but printf, which has a test of its own, and ctz (generic.cl).
#include "harness.h"

#define ONE(f) PUT_REAL(float, f(x))
#define TWO(f) PUT_REAL(float, f(y, x))
#define FAST(f) PUT_REAL(float, half_##f(y)) PUT_REAL(float, native_##f(y))

kernel void math(BUFFERS) {
  BEGIN;
  const float x = TAME(float, 0) - 1.5f, y = TAME(float, 1), z = TAME(float, 2);
  // clang-format off
  ONE(acos) ONE(acosh) ONE(acospi) ONE(asin) ONE(asinh) ONE(asinpi) ONE(atan) ONE(atanh)
  ONE(atanpi) ONE(cbrt) ONE(ceil) ONE(cos) ONE(cosh) ONE(cospi) ONE(erf) ONE(erfc) ONE(exp)
  ONE(exp2) ONE(exp10) ONE(expm1) ONE(fabs) ONE(floor) ONE(lgamma) ONE(log) ONE(log2) ONE(log10)
  ONE(log1p) ONE(logb) ONE(rint) ONE(round) ONE(rsqrt) ONE(sin) ONE(sinh) ONE(sinpi) ONE(sqrt)
  ONE(tan) ONE(tanh) ONE(tanpi) ONE(tgamma) ONE(trunc) ONE(degrees) ONE(radians) ONE(sign)
  TWO(atan2) TWO(atan2pi) TWO(copysign) TWO(fdim) TWO(fmax) TWO(fmin) TWO(fmod) TWO(hypot)
  TWO(maxmag) TWO(minmag) TWO(nextafter) TWO(pow) TWO(powr) TWO(remainder) TWO(step)
  FAST(cos) FAST(exp) FAST(exp2) FAST(exp10) FAST(log) FAST(log2) FAST(log10) FAST(recip)
  FAST(rsqrt) FAST(sin) FAST(sqrt) FAST(tan)
  PUT(float, half_divide(x, y)), PUT(float, native_divide(x, y));
  // clang-format on
  PUT(float, half_powr(y, x)), PUT(float, native_powr(y, x));
  PUT(float, fma(x, y, z)), PUT(float, mad(rint(x), rint(y), z)), PUT(float, clamp(x, -y, z));
  PUT(float, max(x, y)), PUT(float, min(x, y)), PUT(float, mix(x, y, z / 4));
  PUT(float, smoothstep(-y, z, x));

  const int n = ANY(int, 0) % 5;
  PUT(float, ldexp(x, n)), PUT(float, pown(y, n)), PUT(float, rootn(y, n | 1)), PUT(int, ilogb(y));
  PUT(int, isnan(nan(ANY(uint, 1))));
  int exponent;
  float part;
  PUT(float, frexp(x, &exponent)), PUT(int, exponent);
  PUT(float, lgamma_r(x, &exponent)), PUT(int, exponent);
  PUT(float, remquo(x, y, &exponent)), PUT(int, exponent);
  PUT(float, fract(x, &part)), PUT(float, part), PUT(float, modf(x, &part)), PUT(float, part);
  PUT(float, sincos(x, (global float*)out + 1));
}

kernel void vector_math(BUFFERS) {
  BEGIN;
  const float4 a = TAME(float4, 0) - 2, b = TAME(float4, 1);
  const float s = TAME(float, 8);
  PUT(float4, fmax(a, s)), PUT(float4, clamp(a, -s, s)), PUT(float4, mix(a, b, s / 4));
  PUT(float4, step(s, b)), PUT(float4, ldexp(a, ANY(int, 0) % 9)), PUT(float4, sqrt(b));
  int4 exponents;
  PUT(float4, frexp(a, &exponents)), PUT(int4, exponents), PUT(int4, ilogb(b));
  PUT(float4, cross(a, b)), PUT(float2, cross(a.xyz, b.xyz).yz), PUT(float, dot(a, b));
  PUT(float, dot(a.x, s)), PUT(float, distance(a.xy, b.xy)), PUT(float, length(a.xyz));
  PUT(float4, normalize(a)), PUT(float, fast_distance(a, b)), PUT(float, fast_length(a));
  PUT(float4, fast_normalize(b)), PUT(double2, floor(convert_double2(a.xy) / 3));
  PUT(double, fma((double)s, M_PI, M_E)), PUT(float4, select(a, b, ANY(int4, 0)));
  PUT(float, select(s, -s, ANY(uint, 0))),
      PUT(float4, bitselect(a, b, as_float4(ANY(int4, 1) & 255)));
  PUT(float8, shuffle(a, ANY(uint8, 0))), PUT(float2, shuffle2(a, b, ANY(uint2, 1)));
}

#define INTEGER_FUNCTIONS(T, U)                                                             \
  {                                                                                         \
    const T a = ANY(T, 0), b = ANY(T, 1), c = ANY(T, 2);                                    \
    PUT(U, abs((T)(a | (T)1))), PUT(U, abs_diff(a, b)), PUT(T, add_sat(a, b)),              \
        PUT(T, sub_sat(a, b));                                                              \
    PUT(T, hadd(a, b)), PUT(T, rhadd(a, b)), PUT(T, clamp(a, min(b, c), max(b, c)));        \
    PUT(T, clz(a)), PUT(T, popcount(a)), PUT(T, mad_hi(a, b, c)), PUT(T, mad_sat(a, b, c)); \
    PUT(T, mul_hi(a, b)), PUT(T, rotate(a, b)), PUT(T, select(a, b, c)),                    \
        PUT(T, bitselect(a, b, c));                                                         \
  }

kernel void integer_functions(BUFFERS) {
  BEGIN;
  INTEGER_FUNCTIONS(char, uchar)
  INTEGER_FUNCTIONS(ushort, ushort)
  INTEGER_FUNCTIONS(int, uint)
  INTEGER_FUNCTIONS(uint, uint)
  INTEGER_FUNCTIONS(long, ulong)
  INTEGER_FUNCTIONS(short4, ushort4)
  INTEGER_FUNCTIONS(uchar2, uchar2)
  const int a = ANY(int, 0) >> 20, b = ANY(int, 1) >> 20;
  PUT(int, mul24(a, b)), PUT(int, mad24(a, b, a)), PUT(uint, mul24(abs(a), abs(b)));
  PUT(uint, mad24(abs(a), abs(b), 5u)), PUT(long, upsample(a, ANY(uint, 2)));
  PUT(ushort2, upsample(ANY(uchar2, 0), ANY(uchar2, 3)));
}

kernel void loads_and_stores(BUFFERS) {
  BEGIN;
  prefetch(in, 48);
  PUT(uint4, vload4(1, in + 1)), PUT(short2, vload3(2, &ANY(short, 1)).yz);
  float staged[9];
  vstore8(TAME(float8, 0), 0, staged + 1);
  vstore3(TAME(float3, 2), 1, staged);
  PUT(float8, vload8(0, staged + 1));

  global half* halves = (global half*)out;
  PUT(uint, 0), PUT(uint, 0);
  vstore_half(TAME(float, 0), 0, halves);
  vstore_half_rtp(TAME(float, 1), 1, halves);
  vstore_half2(TAME(float2, 1), 1, halves);
  vstore_half3_rtz(TAME(float3, 1), 2, halves);
  vstorea_half4(TAME(float4, 2), 3, halves);
  vstorea_half3_rtn(TAME(float3, 3), 4, halves);
  vstore_half(TAME(float, 2) * M_PI, 20, halves);
  PUT(float, vload_half(1, halves)), PUT(float4, vload_half4(0, halves + 1));
  PUT(float2, vloada_half3(4, halves).yz);
}
