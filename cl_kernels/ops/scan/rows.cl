// The rows that every kernel of scan works on: `rows` of `length` elements, each scanned alone. The
// output may be the input, so nothing is `restrict`.
#pragma once

#include <weft/ops/scan/cascade.cl>

// An element in memory. f16 and bf16 are combined as f32, and only the results are rounded.
typedef WEFT_STORED(OPERATOR_TYPE) Element;
#define WIDEN(element) WEFT_WIDEN(OPERATOR_TYPE, , element)
#define NARROW(value) WEFT_NARROW(OPERATOR_TYPE, , value)

// `shape` and the strides are those of the `rank` other dimensions. Component 0 varies fastest.
#define ROWS_PARAMETERS                                                                       \
  global const Element *in, ulong in_offset, ulong in_stride, ulong8 in_strides,              \
      global Element *out, ulong out_offset, ulong out_stride, ulong8 out_strides, uint rank, \
      ulong8 shape, ulong rows, ulong length, uint is_exclusive

// Consecutive elements of one row.
typedef struct {
  global const Element* in;
  global Element* out;
  ulong in_stride;
  ulong out_stride;
  ulong count;
} Stretch;

// At most `most` elements of a row from `first` on, within a kernel that has ROWS_PARAMETERS.
#define STRETCH_OF(row, first, most)                                                         \
  {                                                                                          \
    in + in_offset + start_of_row(row, rank, shape, in_strides) + (first)*in_stride,         \
        out + out_offset + start_of_row(row, rank, shape, out_strides) + (first)*out_stride, \
        in_stride, out_stride, min((ulong)(most), length - (first))                          \
  }

static inline ulong start_of_row(ulong row, uint rank, ulong8 shape, ulong8 strides) {
  ulong start = 0;
  for (uint dimension = 1; dimension < rank; ++dimension) {
    start += row % shape.s0 * strides.s0;
    row /= shape.s0;
    shape = shape.s12345670;
    strides = strides.s12345670;
  }
  return start + row * strides.s0;
}

// Takes `element` into `carry`, and gives the element's result.
static inline T advance(T* carry, T element, bool is_exclusive) {
  const T before = *carry;
  *carry = combine(before, element);
  return is_exclusive ? before : *carry;
}

// How many elements, or vectors of them, are combined in sequence to make a term of a cascade.
#define SERIAL_RUN 32

// Scans the elements from `first` on, one by one.
static inline void scan_serially(const Stretch* stretch, ulong first, T carry, bool is_exclusive) {
  Cascade cascade;
  begin_cascade(&cascade, carry);
  for (ulong i = first; i < stretch->count;) {
    T run = identity();
    for (const ulong end = min(i + SERIAL_RUN, stretch->count); i < end; ++i) {
      const T element = WIDEN(stretch->in[i * stretch->in_stride]);
      stretch->out[i * stretch->out_stride] =
          NARROW(combine(carry, advance(&run, element, is_exclusive)));
    }
    if (i < stretch->count) carry = extend_cascade(&cascade, run);
  }
}
