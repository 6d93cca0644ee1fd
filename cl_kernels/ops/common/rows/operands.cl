// The types and the layout of what softmax and the norms work on.
//
// x is of TYPE, y of OUTPUT_TYPE, and the weight and the bias of PARAMETER_TYPE. A vector has WIDTH
// numbers, which is empty for single ones. They are of one row, or with ACROSS of as many rows,
// which then count as one: a bundle.
#pragma once

#include <weft/common/vectors.cl>

typedef WEFT_VALUE(TYPE) Number;
typedef WEFT_VECTOR(TYPE, WIDTH) Values;
#define VECTOR_WIDTH ((uint)(sizeof(Values) / sizeof(Number)))

// A number for each row that a vector has a part of. FOLD makes one of a vector.
#if ACROSS
typedef Values Value;
#define VALUE_WIDTH WIDTH
#define FOLD(how, values) (values)
#else
typedef Number Value;
#define VALUE_WIDTH
#define FOLD(how, values) how(values)
#endif
#define BUNDLE ((uint)(sizeof(Value) / sizeof(Number)))

typedef global const WEFT_STORED(TYPE) * Input;
typedef global WEFT_STORED(OUTPUT_TYPE) * Output;

// Component 0 of `shape` and of the strides is along a row. The `rank` components after it count
// the rows, of which there are `rows`.
#define LAYOUT_PARAMETERS                                                            \
  ulong rows, ulong sets, uint rank, ulong8 shape, ulong x_offset, ulong8 x_strides, \
      ulong y_offset, ulong8 y_strides, global const WEFT_STORED(TYPE) * x
#define LAYOUT_ARGUMENTS rows, sets, rank, shape, x_offset, x_strides, y_offset, y_strides, x

// Where a row's number at `column` lies in x and in y.
WEFT_INLINE ulong2 offsets_of(ulong row, ulong column, LAYOUT_PARAMETERS) {
  ulong in_x = x_offset + column * x_strides.s0, in_y = y_offset + column * y_strides.s0;
  for (uint dimension = 1; dimension < rank; ++dimension) {
    in_x += row % shape.s1 * x_strides.s1;
    in_y += row % shape.s1 * y_strides.s1;
    row /= shape.s1;
    shape = shape.s12345670;
    x_strides = x_strides.s12345670;
    y_strides = y_strides.s12345670;
  }
  return (ulong2)(in_x + row * x_strides.s1, in_y + row * y_strides.s1);
}

static inline ulong set_of(ulong row, ulong sets) {
  return row < sets ? row : row % sets;
}

// A weight or a bias.
typedef struct {
  global const WEFT_STORED(PARAMETER_TYPE) * first;
  ulong step;
  uint is_given;
} Parameter;

#define AFFINE_PARAMETERS(name)                                                            \
  global const WEFT_STORED(PARAMETER_TYPE) * name, ulong name##_offset, ulong name##_step, \
      uint name##_is_given
#define TAKE_PARAMETER(name) ((Parameter){name + name##_offset, name##_step, name##_is_given})

#define SCALE_PARAMETERS                                                                    \
  global WEFT_STORED(OUTPUT_TYPE) * y, WEFT_VALUE(TYPE) epsilon, AFFINE_PARAMETERS(weight), \
      AFFINE_PARAMETERS(bias)

#define ADD(a, b) ((a) + (b))
// It is `a` if either is NaN.
#define LARGER(a, b) ((b) > (a) ? (b) : (a))

// Defines `Number name(Values values)`, which combines a vector's components by halves.
#define DEFINE_FOLD(name, combine)                  \
  static inline Number name(Values values) {        \
    WEFT_JOIN(RETURN_FOLD_, WIDTH)(values, combine) \
  }
#define RETURN_FOLD_(one, combine) return one;
#define RETURN_FOLD_2(two, combine) return combine(two.lo, two.hi);
#define RETURN_FOLD_4(four, combine)                          \
  const WEFT_VECTOR(TYPE, 2) two = combine(four.lo, four.hi); \
  RETURN_FOLD_2(two, combine)
#define RETURN_FOLD_8(eight, combine)                            \
  const WEFT_VECTOR(TYPE, 4) four = combine(eight.lo, eight.hi); \
  RETURN_FOLD_4(four, combine)
#define RETURN_FOLD_16(sixteen, combine)                              \
  const WEFT_VECTOR(TYPE, 8) eight = combine(sixteen.lo, sixteen.hi); \
  RETURN_FOLD_8(eight, combine)

DEFINE_FOLD(fold_sums, ADD)
DEFINE_FOLD(fold_sizes, LARGER)
