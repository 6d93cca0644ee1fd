// How a CPU's kernels read their operands and make their results, in vectors of 16.
#pragma once

#include <weft/ops/common/rows/held.cl>

WEFT_DEFINE_UNALIGNED(UnalignedValues, WEFT_VALUE(TYPE))
WEFT_DEFINE_UNALIGNED(UnalignedResults, WEFT_STORED(OUTPUT_TYPE))
#define HELD_AT(place) ((local UnalignedValues*)(place))->vector
#define PUT_RESULTS(to, values) \
  (((local UnalignedResults*)(to))->vector = WEFT_NARROW(OUTPUT_TYPE, 16, values))

// Defines `Values name(pointer, step, count)`, which loads the first `count` numbers of a vector
// and leaves the others 0.
#define DEFINE_LOAD(name, type) DEFINE_LOAD_OF(name, type, WEFT_STORED(type))
#define DEFINE_LOAD_OF(name, type, T)                                                        \
  WEFT_DEFINE_UNALIGNED(name##_whole, T)                                                     \
  WEFT_INLINE Values name(global const T* from, ulong step, uint count) {                    \
    if (step == 1 && count >= 16)                                                            \
      return WEFT_WIDEN(type, 16, ((global const name##_whole*)from)->vector);               \
    union {                                                                                  \
      WEFT_JOIN(T, 16) all;                                                                  \
      T each[16];                                                                            \
    } gathered = {(WEFT_JOIN(T, 16))0};                                                      \
    WEFT_JOIN(T, 16) all = 0;                                                                \
    if (step == 1) {                                                                         \
      if (count & 1) all.s0 = from[count - 1];                                               \
      if (count & 2) all.s0123 = (WEFT_JOIN(T, 4))(vload2(0, from + (count & 12)), all.s01); \
      if (count & 4) all.lo = (WEFT_JOIN(T, 8))(vload4(0, from + (count & 8)), all.s0123);   \
      if (count & 8) all = (WEFT_JOIN(T, 16))(vload8(0, from), all.lo);                      \
    } else {                                                                                 \
      _Pragma("nounroll") for (uint i = 0; i < min(count, 16u); ++i) gathered.each[i] =      \
          from[i * step];                                                                    \
      all = gathered.all;                                                                    \
    }                                                                                        \
    return WEFT_WIDEN(type, 16, all);                                                        \
  }

DEFINE_LOAD(load_values, TYPE)
DEFINE_LOAD(load_parameters, PARAMETER_TYPE)

WEFT_INLINE Value parameter_of_set(Parameter parameter, ulong set, uint count) {
#if ACROSS
  return load_parameters(parameter.first + set * BUNDLE * parameter.step, parameter.step, count);
#else
  return WEFT_LOAD(PARAMETER_TYPE, parameter.first + set * parameter.step);
#endif
}

// For the vector at `column`, from where a row has `left` numbers.
WEFT_INLINE Values parameter_at(Parameter parameter, ulong column, uint left) {
#if ACROSS
  return WEFT_LOAD(PARAMETER_TYPE, parameter.first + column * parameter.step);
#else
  return load_parameters(parameter.first + column * parameter.step, parameter.step, left);
#endif
}

WEFT_INLINE Values results_of(Values terms, Transform transform, Parameter weight, Parameter bias,
                              ulong column, uint left) {
  Values results = terms * transform.scale + transform.offset;
#if AFFINE_BY_COLUMN
  if (weight.is_given) results *= parameter_at(weight, column, left);
  if (bias.is_given) results += parameter_at(bias, column, left);
#endif
  return results;
}

// For loops that are compiled apart for the usual case, in which no operand has gaps.
WEFT_INLINE bool is_dense(Parameter parameter) {
  return !AFFINE_BY_COLUMN || !parameter.is_given || parameter.step == 1;
}
#define AS_DENSE(parameter) ((Parameter){(parameter).first, 1, (parameter).is_given})

// Rows of one set, or a bundle.
typedef struct {
  // The first row, and how many it has: they lie `sets` apart, or in a bundle are neighbours.
  ulong row;
  uint rows;
  // In each of them.
  ulong column;
  uint length;
} Piece;

// `neighbours` counts the rows along the first dimension of a layout of bundles. Input is fetched
// `ahead` numbers before it is needed.
#define CPU_PARAMETERS LAYOUT_PARAMETERS, ulong neighbours, ulong ahead
#define CPU_ARGUMENTS LAYOUT_ARGUMENTS, neighbours, ahead
