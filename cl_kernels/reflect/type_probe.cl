// Appended to a program to learn what its typedefs and structs are. WEFT_PROBES holds one
// WEFT_PROBE for each, and a single work-item writes four numbers for each: the size in bytes, the
// weft::Scalar (0 for a struct), the lanes, and whether it is a sampler.

#define WEFT_SAME(T, U) __builtin_types_compatible_p(T, U)

// The lanes of T if it is a scalar or a vector of S, else 0.
#define WEFT_LANES(T, S)                                                                        \
  (WEFT_SAME(T, S) + 2 * WEFT_SAME(T, S##2) + 3 * WEFT_SAME(T, S##3) + 4 * WEFT_SAME(T, S##4) + \
   8 * WEFT_SAME(T, S##8) + 16 * WEFT_SAME(T, S##16))

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define WEFT_HALF_LANES(T) WEFT_LANES(T, half)
#else
#define WEFT_HALF_LANES(T) WEFT_SAME(T, half)
#endif

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define WEFT_DOUBLE_LANES(T) WEFT_LANES(T, double)
#else
#define WEFT_DOUBLE_LANES(T) 0
#endif

#define WEFT_ANSWER(index, field, value) weft_answers[4 * index + field] = value;

#define WEFT_MATCH(index, scalar, lanes)                       \
  if ((lanes) != 0) {                                          \
    WEFT_ANSWER(index, 1, scalar) WEFT_ANSWER(index, 2, lanes) \
  }

#define WEFT_PROBE(index, T)                                            \
  WEFT_ANSWER(index, 0, sizeof(T))                                      \
  WEFT_ANSWER(index, 1, 0)                                              \
  WEFT_ANSWER(index, 2, 1)                                              \
  WEFT_ANSWER(index, 3, WEFT_SAME(T, sampler_t))                        \
  WEFT_MATCH(index, 1, WEFT_LANES(T, char) + WEFT_SAME(T, signed char)) \
  WEFT_MATCH(index, 2, WEFT_LANES(T, uchar) + WEFT_SAME(T, bool))       \
  WEFT_MATCH(index, 3, WEFT_LANES(T, short))                            \
  WEFT_MATCH(index, 4, WEFT_LANES(T, ushort))                           \
  WEFT_MATCH(index, 5, WEFT_LANES(T, int))                              \
  WEFT_MATCH(index, 6, WEFT_LANES(T, uint))                             \
  WEFT_MATCH(index, 7, WEFT_LANES(T, long))                             \
  WEFT_MATCH(index, 8, WEFT_LANES(T, ulong))                            \
  WEFT_MATCH(index, 9, WEFT_HALF_LANES(T))                              \
  WEFT_MATCH(index, 10, WEFT_LANES(T, float))                           \
  WEFT_MATCH(index, 11, WEFT_DOUBLE_LANES(T))

__kernel void weft_probe_types(__global unsigned int* weft_answers) {
  WEFT_PROBES
}
