// A fused prologue for the kernels of few rows: A is the RMS or layer norm of X, and is never
// stored. Each group first summarises the rows for itself, which is little beside its share of B.
//
// Defines: the types SOURCE, of X, and GAIN; HAS_WIDE_RANGE, unless X is f16; HAS_GAIN, HAS_SHIFT
// and SUBTRACTS_MEAN; and GROUP_SIZE. X's rows, the gain and the shift are whole, aligned runs of
// eight.
#pragma once

#include <weft/common/group_reduce.cl>

#include "product.cl"

typedef WEFT_VECTOR(OPERAND, 2) Moments;

// An entry of A is ((x * factor - centre) - rest) * scale, before the gain and the shift. `factor`
// is a power of two, `centre` the mean as rounding left it, and `rest` what that lacks.
typedef struct {
  const global WEFT_STORED(SOURCE) * x;
  const global WEFT_STORED(GAIN) * gain;
  const global WEFT_STORED(GAIN) * shift;
  Accumulator factor, centre, rest, scale;
} NormRow;

// Initialises a NormRow from a kernel's parameters. It is yet to be summarised.
#define NORM_ROW(batch, row)                                                                  \
  {                                                                                           \
    source + source_offset + START_IN_BATCH(source_strides, batch) + (row)*source_strides.s0, \
        gain + gain_offset, shift + shift_offset, 1                                           \
  }

WEFT_INLINE Moments add_moments(Moments a, Moments b) {
  return a + b;
}
#if GROUP_SIZE > 1
WEFT_DEFINE_GROUP_REDUCE(group_moments, Moments, add_moments)
#else
#define group_moments(moments, room) (moments)
#endif

// The sum of the distances from the centre, and of their squares. Unless the group shares the
// row, each work-item goes through it alone.
WEFT_INLINE Moments moments_of(const NormRow* row, uint k, bool is_shared, local Moments* room) {
  typedef WEFT_VECTOR(OPERAND, 8) Eight;
  Eight sums = 0, squares = 0;
  for (uint at = is_shared ? 8 * get_local_id(0) : 0; at < k;
       at += is_shared ? 8 * GROUP_SIZE : 8) {
    Accumulator values[8];
    LOAD_ENTRIES(SOURCE, values, row->x + at, 8);
    const Eight distances = vload8(0, values) * row->factor - row->centre;
    sums += distances;
    squares += distances * distances;
  }
  const Moments sum = sums.s01 + sums.s23 + sums.s45 + sums.s67;
  const Moments square = squares.s01 + squares.s23 + squares.s45 + squares.s67;
  const Moments own = (Moments)(sum.x + sum.y, square.x + square.y);
  return is_shared ? group_moments(own, room) : own;
}

// Sets the centre and the rest.
WEFT_INLINE Accumulator find_variance(NormRow* row, uint k, bool is_shared, local Moments* room) {
  row->centre = 0;
  if (SUBTRACTS_MEAN) row->centre = moments_of(row, k, is_shared, room).x / k;
  const Moments means = moments_of(row, k, is_shared, room) / k;
  row->rest = SUBTRACTS_MEAN ? means.x : 0;
  const Accumulator variance = means.y - row->rest * row->rest;
  return variance < 0 ? 0 : variance;
}

// Every work-item calls this. `room` has an entry for each.
WEFT_INLINE void summarize_row(NormRow* row, uint k, Accumulator epsilon, local Moments* room) {
  Accumulator spread = find_variance(row, k, true, room) + epsilon;
  // Squares have overflowed or vanished. That is rare, and so it is mended without barriers.
  if (HAS_WIDE_RANGE) {
    if (!(spread >= 0x1p-100f && spread <= FLT_MAX)) {
      Accumulator largest = sqrt(epsilon);
      for (uint at = 0; at < k; ++at) largest = fmax(largest, fabs(WEFT_LOAD(SOURCE, row->x + at)));
      const int most = WEFT_BYTES(OPERAND) == 8 ? 1022 : 126;  // Of a normal number's exponent.
      row->factor = ldexp((Accumulator)1, -clamp(ilogb(largest), -most, most));
      // A positive epsilon stays so, or equal numbers would give 0 / 0.
      epsilon = fmax(epsilon * row->factor * row->factor, fmin(epsilon, (Accumulator)FLT_MIN));
      spread = find_variance(row, k, false, room) + epsilon;
    }
  }
  row->scale = rsqrt(spread);
}

// Fills an array with a summarised row for each of a GPU kernel's ROWS.
#define SUMMARIZE_ROWS(rows, room)                                     \
  _Pragma("unroll") for (uint row = 0; row < ROWS; ++row) {            \
    const NormRow own = NORM_ROW(batch, min((ulong)row, sizes.m - 1)); \
    rows[row] = own;                                                   \
    summarize_row(rows + row, k, epsilon, room);                       \
  }

// `count` neighbouring entries of A, which is 1, 2, 4 or 8, and divides `at`.
WEFT_INLINE void load_normalized(Accumulator* to, const NormRow* row, ulong at, uint count) {
  Accumulator gains[8], shifts[8];
  LOAD_ENTRIES(SOURCE, to, row->x + at, count);
  if (HAS_GAIN) LOAD_ENTRIES(GAIN, gains, row->gain + at, count);
  if (HAS_SHIFT) LOAD_ENTRIES(GAIN, shifts, row->shift + at, count);
#pragma unroll
  for (uint i = 0; i < count; ++i) {
    to[i] *= row->factor;
    if (SUBTRACTS_MEAN) to[i] = to[i] - row->centre - row->rest;
    to[i] *= row->scale;
    if (HAS_GAIN) to[i] *= gains[i];
    if (HAS_SHIFT) to[i] += shifts[i];
  }
}
