// CUDA's functions on single numbers that take more than one of OpenCL's.

// OpenCL's `abs` gives an unsigned number, and its `min` and `max` are not defined for a NaN.
#define WEFT_DEFINE_ORDER(T, smaller, larger, magnitude) \
  WEFT_FUNCTION T weft_min_##T(T a, T b) {               \
    return smaller(a, b);                                \
  }                                                      \
  WEFT_FUNCTION T weft_max_##T(T a, T b) {               \
    return larger(a, b);                                 \
  }                                                      \
  WEFT_FUNCTION T weft_abs_##T(T a) {                    \
    return magnitude(a);                                 \
  }

WEFT_DEFINE_ORDER(int, min, max, abs)
WEFT_DEFINE_ORDER(uint, min, max, abs)
WEFT_DEFINE_ORDER(long, min, max, abs)
WEFT_DEFINE_ORDER(ulong, min, max, abs)
WEFT_DEFINE_ORDER(float, fmin, fmax, fabs)
#if WEFT_CUDA_FP64
WEFT_DEFINE_ORDER(double, fmin, fmax, fabs)
#endif

WEFT_FUNCTION int weft_first_set_uint(uint x) {
  return 32 - (int)clz(x & -x);
}

WEFT_FUNCTION int weft_first_set_ulong(ulong x) {
  return 64 - (int)clz(x & -x);
}

// Each of the selector's four low nibbles picks one of the eight bytes.
WEFT_FUNCTION uint weft_permute_bytes(uint low, uint high, uint selector) {
  const ulong bytes = upsample(high, low);
  uint result = 0;
  for (uint i = 0; i < 4; ++i) {
    const uint index = (selector >> 4 * i) & 7;
    result |= (uint)((bytes >> 8 * index) & 0xff) << 8 * i;
  }
  return result;
}

#define WEFT_DEFINE_COPY(name, To, From)                                                 \
  WEFT_FUNCTION void name(To void* to, From const void* from, ulong bytes) {             \
    for (ulong i = 0; i < bytes; ++i) ((To uchar*)to)[i] = ((From const uchar*)from)[i]; \
  }

// memcpy and memset into one address space.
#define WEFT_DEFINE_BYTE_FUNCTIONS(space, To)                                \
  WEFT_DEFINE_COPY(weft_copy_to_##space##_from_private, To, __private)       \
  WEFT_DEFINE_COPY(weft_copy_to_##space##_from_global, To, __global)         \
  WEFT_DEFINE_COPY(weft_copy_to_##space##_from_local, To, __local)           \
  WEFT_DEFINE_COPY(weft_copy_to_##space##_from_constant, To, __constant)     \
  WEFT_FUNCTION void weft_fill_##space(To void* to, int byte, ulong bytes) { \
    for (ulong i = 0; i < bytes; ++i) ((To uchar*)to)[i] = (uchar)byte;      \
  }

WEFT_DEFINE_BYTE_FUNCTIONS(private, __private)
WEFT_DEFINE_BYTE_FUNCTIONS(global, __global)
WEFT_DEFINE_BYTE_FUNCTIONS(local, __local)

#if !WEFT_CUDA_PTX

WEFT_FUNCTION uint weft_reverse_bits_uint(uint x) {
  x = (x & 0x55555555) << 1 | ((x >> 1) & 0x55555555);
  x = (x & 0x33333333) << 2 | ((x >> 2) & 0x33333333);
  x = (x & 0x0f0f0f0f) << 4 | ((x >> 4) & 0x0f0f0f0f);
  return as_uint(as_uchar4(x).wzyx);
}

WEFT_FUNCTION void weft_device_fence(void) {
  mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

// These round on their own, and are never fused with a neighbour.
#define WEFT_DEFINE_ROUNDED(T)                  \
  WEFT_FUNCTION T weft_add_##T(T a, T b) {      \
    return a + b;                               \
  }                                             \
  WEFT_FUNCTION T weft_multiply_##T(T a, T b) { \
    return a * b;                               \
  }

#pragma OPENCL FP_CONTRACT OFF
WEFT_DEFINE_ROUNDED(float)
#if WEFT_CUDA_FP64
WEFT_DEFINE_ROUNDED(double)
#endif
#pragma OPENCL FP_CONTRACT ON

#endif

WEFT_FUNCTION ulong weft_reverse_bits_ulong(ulong x) {
  return upsample(weft_reverse_bits_uint((uint)x), weft_reverse_bits_uint((uint)(x >> 32)));
}
