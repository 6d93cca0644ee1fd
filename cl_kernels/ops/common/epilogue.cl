// A fused epilogue: a weft::Expression of a product's or a convolution's sums, and of arrays in the
// shape of its result. Each kernel has up to four axes of its own.
//
// With HAS_EPILOGUE the host writes the header "epilogue". It includes the "formula" of fusion.cl,
// and has:
//
//   EACH_ARRAY(f)   f(n, type, axes, memory) for each array; `axes` has a bit for each that it
//                   varies along, so that the compiler loads a bias once
//   INPUT_n         what the formula's input n is: `sums`, `partners` or `values_n`
#pragma once

#include <weft/common/vectors.cl>

#ifdef HAS_EPILOGUE
#include "epilogue"
#else
#define HAS_EPILOGUE 0
#define EACH_ARRAY(f)
#define EACH_NUMBER(f)
#endif

#define ARRAY_STRIDES(n, type, axes, memory) ulong8 array_strides_##n,
#define ARRAY_DATA(n, type, axes, memory) \
  global const WEFT_STORED(type) * array_##n, ulong array_offset_##n,
#define EPILOGUE_NUMBER(n, type) WEFT_VALUE(type) number_##n,
#define EPILOGUE_VARARGS \
  EACH_ARRAY(ARRAY_STRIDES) EACH_ARRAY(ARRAY_DATA) EACH_NUMBER(EPILOGUE_NUMBER)

#define ARRAY_FIELDS(n, type, axes, memory)   \
  global const WEFT_STORED(type) * array_##n; \
  ulong4 strides_##n;
#define NUMBER_FIELD(n, type) WEFT_VALUE(type) number_##n;
typedef struct {
  EACH_ARRAY(ARRAY_FIELDS)
  EACH_NUMBER(NUMBER_FIELD)
  bool exists;
} Epilogue;

// Initialises an Epilogue from a kernel's parameters. ARRAY_START(strides) is how far the kernel's
// part of an array lies from its first element.
#define ARRAY_VALUES(n, type, axes, memory) \
  memory + array_offset_##n + ARRAY_START(array_strides_##n), array_strides_##n.lo,
#define NUMBER_VALUE(n, type) number_##n,
#define EPILOGUE \
  { EACH_ARRAY(ARRAY_VALUES) EACH_NUMBER(NUMBER_VALUE) HAS_EPILOGUE }

#if HAS_EPILOGUE

typedef WEFT_VECTOR(FORMULA_TYPE, FUSION_WIDTH) Results;

WEFT_INLINE ulong distance_to(ulong4 index, ulong4 strides, uint axes) {
  return (axes & 1 ? index.s0 * strides.s0 : 0) + (axes & 2 ? index.s1 * strides.s1 : 0) +
         (axes & 4 ? index.s2 * strides.s2 : 0) + (axes & 8 ? index.s3 * strides.s3 : 0);
}

// The results at `index` and after it, a `step` apart. Components from `components` on read the
// arrays where the last one before does.
WEFT_INLINE Results apply_epilogue(const Epilogue* epilogue, Results sums, Results partners,
                                   ulong4 index, ulong4 step, uint components) {
#define READ_ARRAY(n, type, axes, memory)                                      \
  WEFT_VECTOR(type, FUSION_WIDTH) values_##n;                                  \
  {                                                                            \
    const ulong stride = distance_to(step, epilogue->strides_##n, axes);       \
    global const WEFT_STORED(type)* from =                                     \
        epilogue->array_##n + distance_to(index, epilogue->strides_##n, axes); \
    if (components == FUSION_WIDTH && stride == 1) {                           \
      values_##n = WEFT_LOAD_VECTOR(type, FUSION_WIDTH, from);                 \
    } else {                                                                   \
      WEFT_STORED(type) each[FUSION_WIDTH];                                    \
      _Pragma("unroll") for (uint i = 0; i < FUSION_WIDTH; ++i) {              \
        each[i] = from[min(i, components - 1) * stride];                       \
      }                                                                        \
      values_##n = WEFT_WIDEN(type, FUSION_WIDTH, VECTOR_OF(vload)(0, each));  \
    }                                                                          \
  }
#define PICK_INPUT(n, type) INPUT_##n
#define PICK_NUMBER(n, type) (WEFT_VECTOR(type, FUSION_WIDTH))(epilogue->number_##n)
  EACH_ARRAY(READ_ARRAY)
  return APPLY_FORMULA(PICK_INPUT, NO_IOTAS, PICK_NUMBER);
}

// The same for one sum.
#define FINISH_SUM(epilogue, sum, index) \
  apply_epilogue(epilogue, (Results)(sum), (Results)0, index, (ulong4)0, 1).s0
#else
#define FINISH_SUM(epilogue, sum, index) (sum)
#endif
