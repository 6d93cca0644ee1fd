// A call's weft::Expression, for the suite's kernels. They walk a space of up to 8 dimensions, with
// a component of a ulong8 for each. Component 0 counts columns; the other `rank - 1` together
// number the rows. `formula_at` gives the expression's values at FUSION_WIDTH neighbouring columns.
//
// Strides are arguments, so one build serves every layout. The host writes the header "formula":
//
//   FUSION_WIDTH, FORMULA_TYPE   the length and the type of the formula's vectors
//   EACH_INPUT(f)                f(n, type, Carrier) for each input; a Carrier holds a vector of it
//   EACH_IOTA(f)                 f(n) for each iota, which has strides but no memory
//   EACH_NUMBER(f)               f(n, type) for each host number
//   APPLY_FORMULA(x, i, y)       the formula of inputs x(n, type), iotas i(n), numbers y(n, type)
#pragma once

#include <weft/common/cache_lines.cl>
#include <weft/common/vectors.cl>

#include "formula"

typedef WEFT_VECTOR(FORMULA_TYPE, FUSION_WIDTH) Values;

// A kernel may loop over one more dimension, the depth, which takes the last component.
#define ALONG_DEPTH(numbers) (numbers).s7

// A kernel's first parameters. The widest come first, so that none needs padding.
#define STRIDES_PARAMETER(n, type, Carrier) ulong8 strides_##n,
#define IOTA_PARAMETER(n) ulong8 iota_strides_##n,
#define DATA_PARAMETER(n, type, Carrier) \
  global const WEFT_STORED(type) * input_##n, ulong offset_##n,
#define NUMBER_PARAMETER(n, type) WEFT_VALUE(type) number_##n,
#define FORMULA_VARARGS         \
  EACH_INPUT(STRIDES_PARAMETER) \
  EACH_IOTA(IOTA_PARAMETER) EACH_INPUT(DATA_PARAMETER) EACH_NUMBER(NUMBER_PARAMETER)
#define FUSION_PARAMETERS ulong8 shape, ulong8 output_strides, FORMULA_VARARGS uint rank

// The formula's arguments, at one row. A kernel starts with `Inputs inputs = INPUTS`, at row 0.
#define INPUT_FIELDS(n, type, Carrier)       \
  ulong8 strides_##n;                        \
  global const WEFT_STORED(type) * data_##n; \
  ulong offset_##n, row_start_##n;
#define IOTA_FIELDS(n)     \
  ulong8 iota_strides_##n; \
  ulong iota_row_start_##n;
#define NUMBER_FIELD(n, type) WEFT_VALUE(type) number_##n;
typedef struct {
  EACH_INPUT(INPUT_FIELDS)
  EACH_IOTA(IOTA_FIELDS)
  EACH_NUMBER(NUMBER_FIELD)
  uint rank;
} Inputs;

#define INPUT_VALUES(n, type, Carrier) strides_##n, input_##n, offset_##n, offset_##n,
#define IOTA_VALUES(n) iota_strides_##n, 0,
#define NUMBER_VALUE(n, type) number_##n,
#define INPUTS \
  { EACH_INPUT(INPUT_VALUES) EACH_IOTA(IOTA_VALUES) EACH_NUMBER(NUMBER_VALUE) rank }

// A row's index along each dimension.
WEFT_INLINE ulong8 index_of_row(ulong row, ulong8 shape, uint rank) {
  ulong8 index = 0;
#define TAKE_DIMENSION(component)          \
  index.s##component = row;                \
  if (rank <= component + 1) return index; \
  row /= shape.s##component;               \
  index.s##component -= row * shape.s##component;
  TAKE_DIMENSION(1)
  TAKE_DIMENSION(2)
  TAKE_DIMENSION(3)
  TAKE_DIMENSION(4)
  TAKE_DIMENSION(5)
  TAKE_DIMENSION(6)
  index.s7 = row;
  return index;
}

// How far that row lies from row 0.
WEFT_INLINE ulong distance_of_row(ulong8 index, ulong8 strides, uint rank) {
  ulong distance = index.s1 * strides.s1;
  if (rank > 2) distance += index.s2 * strides.s2 + index.s3 * strides.s3;
  if (rank > 4) {
    distance += index.s4 * strides.s4 + index.s5 * strides.s5 + index.s6 * strides.s6 +
                index.s7 * strides.s7;
  }
  return distance;
}

WEFT_INLINE void go_to_row(Inputs* inputs, ulong8 index) {
#define GO_TO_ROW(n, type, Carrier) \
  inputs->row_start_##n =           \
      inputs->offset_##n + distance_of_row(index, inputs->strides_##n, inputs->rank);
#define COUNT_TO_ROW(n) \
  inputs->iota_row_start_##n = distance_of_row(index, inputs->iota_strides_##n, inputs->rank);
  EACH_INPUT(GO_TO_ROW)
  EACH_IOTA(COUNT_TO_ROW)
}

// How many components of the vector at a column lie within its row.
WEFT_INLINE uint components_at(ulong column, ulong8 shape) {
  return min(shape.s0 - column, (ulong)FUSION_WIDTH);
}

// A GPU keeps an array of components in registers only if its loops are unrolled. A CPU would take
// long to compile them.
#if FUSION_FOR_CPU
#define EACH_COMPONENT(component) \
  _Pragma("nounroll") for (uint component = 0; component < FUSION_WIDTH; ++component)
#else
#define EACH_COMPONENT(component) \
  _Pragma("unroll") for (uint component = 0; component < FUSION_WIDTH; ++component)
#endif

// A CPU takes a whole vector at any element. A GPU takes it in one access only if it is aligned.
#define AS(Type) WEFT_JOIN(as_, Type)
#if FUSION_FOR_CPU
#define IS_WHOLE(place, stride, components) ((stride) == 1 && (components) == FUSION_WIDTH)
// It also asks for what comes later, since its own prefetcher stops at the end of each page.
#define READ_WHOLE(Carrier, from) \
  (WEFT_FETCH_LINE((global const uchar*)(from) + 2048), AS(Carrier)(VECTOR_OF(vload)(0, from)))
#else
#define IS_WHOLE(place, stride, components) \
  ((stride) == 1 && (components) == FUSION_WIDTH && (place) % FUSION_WIDTH == 0)
#define READ_WHOLE(Carrier, from) (*(global const Carrier*)(from))
#endif

// An iota's values, as `formula_at` wants them. Its strides are 0 or 1.
WEFT_INLINE VECTOR_OF(long)
    weft_iota(ulong row_start, ulong8 strides, ulong column, ulong depth, uint components) {
  const long first = row_start + depth * ALONG_DEPTH(strides) + column * strides.s0;
  const uint ahead[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  // A vector, since Oclgrind gets `min` with a single number wrong.
  const VECTOR_OF(uint) furthest = strides.s0 != 0 ? components - 1 : 0;
  return first + VECTOR_OF(convert_long)(min(VECTOR_OF(vload)(0, ahead), furthest));
}

// The values from `column` on, at an index of the depth. Components from `components` on
// repeat the last one before. `is_packed` promises that every input's vector is whole.
WEFT_INLINE Values formula_at(const Inputs* inputs, ulong column, ulong depth, uint components,
                              bool is_packed) {
#define READ(n, type, Carrier)                                                              \
  Carrier bits_##n;                                                                         \
  {                                                                                         \
    const ulong stride = is_packed ? 1 : inputs->strides_##n.s0;                            \
    const ulong place =                                                                     \
        inputs->row_start_##n + depth * ALONG_DEPTH(inputs->strides_##n) + column * stride; \
    global const WEFT_STORED(type)* from = inputs->data_##n + place;                        \
    if (is_packed || IS_WHOLE(place, stride, components)) {                                 \
      bits_##n = READ_WHOLE(Carrier, from);                                                 \
    } else if (stride == 0) {                                                               \
      bits_##n = AS(Carrier)((VECTOR_OF(WEFT_STORED(type)))(*from));                        \
    } else {                                                                                \
      WEFT_STORED(type) each[FUSION_WIDTH];                                                 \
      _Pragma("unroll") for (uint component = 0; component < FUSION_WIDTH; ++component) {   \
        each[component] = *from;                                                            \
        from += component + 1 < components ? stride : 0;                                    \
      }                                                                                     \
      bits_##n = AS(Carrier)(VECTOR_OF(vload)(0, each));                                    \
    }                                                                                       \
  }
#define WIDENED(n, type) WEFT_WIDEN(type, FUSION_WIDTH, AS(VECTOR_OF(WEFT_STORED(type)))(bits_##n))
#define COUNTED(n) \
  weft_iota(inputs->iota_row_start_##n, inputs->iota_strides_##n, column, depth, components)
#define REPEATED(n, type) (WEFT_VECTOR(type, FUSION_WIDTH))(inputs->number_##n)
  // All reads come before the first use, so that they are in flight together.
  EACH_INPUT(READ)
  return APPLY_FORMULA(WIDENED, COUNTED, REPEATED);
}
