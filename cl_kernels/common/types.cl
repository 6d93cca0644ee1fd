// Numbers by the names that the host gives them: i8 to u64, f16, bf16, f32 and f64. Any kernel may
// include this as <weft/common/types.cl>, and take its type as a define: -D TYPE=bf16.
//
// f16 and bf16 are stored as ushort and computed with as float, so they work on every device.
#pragma once

#include <weft/common/arithmetic.cl>
#include <weft/common/inline.cl>
#include <weft/common/intel_gpu.cl>

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// Some drivers' INFINITY is no constant expression.
#define WEFT_INFINITY as_float(0x7f800000u)

// clang-format off
//                           stored  value   bits    form   bytes pack lowest          highest
#define WEFT_ROW_i8(f)   f(  char,   char,   uchar,  PLAIN, 1,    16,  CHAR_MIN,       CHAR_MAX)
#define WEFT_ROW_u8(f)   f(  uchar,  uchar,  uchar,  PLAIN, 1,    16,  0,              UCHAR_MAX)
#define WEFT_ROW_i16(f)  f(  short,  short,  ushort, PLAIN, 2,    8,   SHRT_MIN,       SHRT_MAX)
#define WEFT_ROW_u16(f)  f(  ushort, ushort, ushort, PLAIN, 2,    8,   0,              USHRT_MAX)
#define WEFT_ROW_i32(f)  f(  int,    int,    uint,   PLAIN, 4,    4,   INT_MIN,        INT_MAX)
#define WEFT_ROW_u32(f)  f(  uint,   uint,   uint,   PLAIN, 4,    4,   0,              UINT_MAX)
#define WEFT_ROW_i64(f)  f(  long,   long,   ulong,  PLAIN, 8,    2,   LONG_MIN,       LONG_MAX)
#define WEFT_ROW_u64(f)  f(  ulong,  ulong,  ulong,  PLAIN, 8,    2,   0,              ULONG_MAX)
#define WEFT_ROW_f16(f)  f(  ushort, float,  ushort, F16,   2,    8,   -WEFT_INFINITY, WEFT_INFINITY)
#define WEFT_ROW_bf16(f) f(  ushort, float,  ushort, BF16,  2,    8,   -WEFT_INFINITY, WEFT_INFINITY)
#define WEFT_ROW_f32(f)  f(  float,  float,  uint,   PLAIN, 4,    4,   -WEFT_INFINITY, WEFT_INFINITY)
#define WEFT_ROW_f64(f)  f(  double, double, ulong,  PLAIN, 8,    2,   -WEFT_INFINITY, WEFT_INFINITY)

#define WEFT_COLUMN_0(a, b, c, d, e, f, g, h) a
#define WEFT_COLUMN_1(a, b, c, d, e, f, g, h) b
#define WEFT_COLUMN_2(a, b, c, d, e, f, g, h) c
#define WEFT_COLUMN_3(a, b, c, d, e, f, g, h) d
#define WEFT_COLUMN_4(a, b, c, d, e, f, g, h) e
#define WEFT_COLUMN_5(a, b, c, d, e, f, g, h) f
#define WEFT_COLUMN_6(a, b, c, d, e, f, g, h) g
#define WEFT_COLUMN_7(a, b, c, d, e, f, g, h) h
#define WEFT_LOOK_UP(type, column) WEFT_ROW_##type(WEFT_COLUMN_##column)

#define WEFT_IS_FLOATING_f16 1
#define WEFT_IS_FLOATING_bf16 1
#define WEFT_IS_FLOATING_f32 1
#define WEFT_IS_FLOATING_f64 1
// clang-format on

// The type in memory, the one to compute with, and the unsigned integer of the former's size.
#define WEFT_STORED(type) WEFT_LOOK_UP(type, 0)
#define WEFT_VALUE(type) WEFT_LOOK_UP(type, 1)
#define WEFT_BITS(type) WEFT_LOOK_UP(type, 2)
#define WEFT_BYTES(type) WEFT_LOOK_UP(type, 4)
// How many fill 16 bytes, which is the widest access that GPUs have.
#define WEFT_PACK(type) WEFT_LOOK_UP(type, 5)
#define WEFT_LOWEST(type) ((WEFT_VALUE(type))(WEFT_LOOK_UP(type, 6)))
#define WEFT_HIGHEST(type) ((WEFT_VALUE(type))(WEFT_LOOK_UP(type, 7)))
// For #if alone.
#define WEFT_IS_FLOATING(type) WEFT_JOIN(WEFT_IS_FLOATING_, type)

// From stored numbers to values, and back with rounding to nearest even. The width is that of a
// vector, or nothing for a single number.
#define WEFT_WIDEN(type, width, stored) WEFT_CONVERSION(WIDEN, type)(width, stored)
#define WEFT_NARROW(type, width, value) WEFT_CONVERSION(NARROW, type)(width, value)

#define WEFT_CONVERSION(way, type) WEFT_JOIN(WEFT_##way##_, WEFT_FORM(type))
#define WEFT_FORM(type) WEFT_LOOK_UP(type, 3)
#define WEFT_WIDEN_PLAIN(width, stored) (stored)
#define WEFT_NARROW_PLAIN(width, value) (value)
#define WEFT_WIDEN_F16(width, stored) weft_from_f16_##width(stored)
#define WEFT_NARROW_F16(width, value) weft_to_f16_##width(value)
#define WEFT_WIDEN_BF16(width, stored) as_float##width(convert_uint##width(stored) << 16)
#define WEFT_NARROW_BF16(width, value) weft_to_bf16_##width(value)

#define WEFT_DEFINE_F16(n)                                   \
  static inline float##n weft_from_f16_##n(ushort##n bits) { \
    return vload_half##n(0, (const half*)&bits);             \
  }                                                          \
  static inline ushort##n weft_to_f16_##n(float##n value) {  \
    ushort##n bits;                                          \
    vstore_half##n(value, 0, (half*)&bits);                  \
    return bits;                                             \
  }

#define WEFT_DEFINE_F16_IN_PARTS(n, part)                                            \
  static inline float##n weft_from_f16_##n(ushort##n bits) {                         \
    return (float##n)(weft_from_f16_##part(bits.lo), weft_from_f16_##part(bits.hi)); \
  }                                                                                  \
  static inline ushort##n weft_to_f16_##n(float##n value) {                          \
    return (ushort##n)(weft_to_f16_##part(value.lo), weft_to_f16_##part(value.hi));  \
  }

#define WEFT_DEFINE_BF16(n)                                                        \
  static inline ushort##n weft_to_bf16_##n(float##n value) {                       \
    const uint##n bits = as_uint##n(value);                                        \
    const uint##n rounded = bits + 0x7fffu + (bits >> 16 & 1u);                    \
    return convert_ushort##n((value != value ? bits | 0x400000u : rounded) >> 16); \
  }

#if defined(__AVX512F__) && defined(__has_builtin)
#if __has_builtin(__builtin_ia32_vcvtph2ps512_mask) && \
    __has_builtin(__builtin_ia32_vcvtps2ph512_mask)
#define WEFT_HAS_AVX512_HALVES 1
#endif
#endif

WEFT_DEFINE_F16()
WEFT_DEFINE_F16(2)
WEFT_DEFINE_F16(4)
#if WEFT_ON_INTEL_GPU  // It would take longer vectors through memory.
WEFT_DEFINE_F16_IN_PARTS(8, 4)
WEFT_DEFINE_F16_IN_PARTS(16, 8)
#elif defined(WEFT_HAS_AVX512_HALVES)  // PoCL takes nine instructions for each of these.
WEFT_DEFINE_F16(8)
static inline float16 weft_from_f16_16(ushort16 bits) {
  return __builtin_ia32_vcvtph2ps512_mask(as_short16(bits), (float16)0, 0xffff, 4);
}
static inline ushort16 weft_to_f16_16(float16 value) {
  return as_ushort16(__builtin_ia32_vcvtps2ph512_mask(value, 0, (short16)0, 0xffff));
}
#else
WEFT_DEFINE_F16(8)
WEFT_DEFINE_F16(16)
#endif

WEFT_DEFINE_BF16()
WEFT_DEFINE_BF16(2)
WEFT_DEFINE_BF16(4)
WEFT_DEFINE_BF16(8)
WEFT_DEFINE_BF16(16)
