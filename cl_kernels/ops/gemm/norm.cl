// A fused prologue for the kernels of few rows: A is the RMS or layer norm of X, and is never
// stored. Each group first summarises the rows for itself, which is little beside its share of B.
//
// Defines: the types SOURCE, of X, and GAIN; HAS_WIDE_RANGE, unless X is f16; HAS_GAIN, HAS_SHIFT
// and SUBTRACTS_MEAN; and for a GPU, GROUP_SIZE and ROWS. X's rows, the gain and the shift are
// whole, aligned runs of eight.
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

// The sum of the distances from the centre, and of their squares, over every `step`th run.
WEFT_INLINE Moments moments_of(const NormRow* row, uint k, uint first, uint step) {
  typedef WEFT_VECTOR(OPERAND, 8) Eight;
  Eight sums = 0, squares = 0;
  for (uint at = 8 * first; at < k; at += 8 * step) {
    Accumulator values[8];
    LOAD_ENTRIES(SOURCE, values, row->x + at, 8);
    const Eight distances = vload8(0, values) * row->factor - row->centre;
    sums += distances;
    squares += distances * distances;
  }
  const Moments sum = sums.s01 + sums.s23 + sums.s45 + sums.s67;
  const Moments square = squares.s01 + squares.s23 + squares.s45 + squares.s67;
  return (Moments)(sum.x + sum.y, square.x + square.y);
}

// From the moments about the centre. It sets the rest.
WEFT_INLINE Accumulator variance_of(NormRow* row, uint k, Moments moments) {
  row->rest = SUBTRACTS_MEAN ? moments.x / k : 0;
  const Accumulator variance = moments.y / k - row->rest * row->rest;
  return variance < 0 ? 0 : variance;
}

// By one work-item alone.
WEFT_INLINE Accumulator find_variance(NormRow* row, uint k) {
  row->centre = 0;
  if (SUBTRACTS_MEAN) row->centre = moments_of(row, k, 0, 1).x / k;
  return variance_of(row, k, moments_of(row, k, 0, 1));
}

WEFT_INLINE void set_scale(NormRow* row, uint k, Accumulator variance, Accumulator epsilon) {
  Accumulator spread = variance + epsilon;
  // Squares have overflowed or vanished. That is rare, and so it is mended without barriers.
  if (HAS_WIDE_RANGE) {
    if (!(spread >= 0x1p-100f && spread <= FLT_MAX)) {
      Accumulator largest = sqrt(epsilon);
      for (uint at = 0; at < k; ++at) largest = fmax(largest, fabs(WEFT_LOAD(SOURCE, row->x + at)));
      const int most = WEFT_BYTES(OPERAND) == 8 ? 1022 : 126;  // Of a normal number's exponent.
      row->factor = ldexp((Accumulator)1, -clamp(ilogb(largest), -most, most));
      // A positive epsilon stays so, or equal numbers would give 0 / 0.
      epsilon = fmax(epsilon * row->factor * row->factor, fmin(epsilon, (Accumulator)FLT_MIN));
      spread = find_variance(row, k) + epsilon;
    }
  }
  row->scale = rsqrt(spread);
}

#ifndef GROUP_SIZE

WEFT_INLINE void summarize_row(NormRow* row, uint k, Accumulator epsilon) {
  set_scale(row, k, find_variance(row, k), epsilon);
}

#else

#define EACH_ROW(row) _Pragma("unroll") for (uint row = 0; row < ROWS; ++row)

// The group shares each of its ROWS rows, and reduces their moments together.
typedef struct {
  Moments of[ROWS];
} RowMoments;

WEFT_INLINE RowMoments add_moments(RowMoments a, RowMoments b) {
  RowMoments both;
  EACH_ROW(row) both.of[row] = a.of[row] + b.of[row];
  return both;
}
WEFT_DEFINE_GROUP_REDUCE(group_moments, RowMoments, add_moments)

WEFT_INLINE RowMoments shared_moments(const NormRow rows[ROWS], uint k, local RowMoments* room) {
  RowMoments own;
  EACH_ROW(row) own.of[row] = moments_of(rows + row, k, get_local_id(0), GROUP_SIZE);
  return group_moments(own, room);
}

// Every work-item calls this. `room` has an entry for each.
WEFT_INLINE void summarize_rows(NormRow rows[ROWS], uint k, Accumulator epsilon,
                                local RowMoments* room) {
  if (SUBTRACTS_MEAN) {
    const RowMoments raw = shared_moments(rows, k, room);
    EACH_ROW(row) rows[row].centre = raw.of[row].x / k;
  }
  const RowMoments central = shared_moments(rows, k, room);
  EACH_ROW(row) set_scale(rows + row, k, variance_of(rows + row, k, central.of[row]), epsilon);
}

// Fills an array with a summarised row for each of ROWS, from a kernel's parameters.
#define SUMMARIZE_ROWS(rows, room)                                     \
  EACH_ROW(row) {                                                      \
    const NormRow own = NORM_ROW(batch, min((ulong)row, sizes.m - 1)); \
    rows[row] = own;                                                   \
  }                                                                    \
  summarize_rows(rows, k, epsilon, room)

#endif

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

#ifdef WEFT_MATRIX_UNIT
// Eight of them as a matrix unit's operands.
WEFT_INLINE uint4 normalized_pack(const NormRow* row, ulong at) {
  float values[8];
  load_normalized(values, row, at, 8);
  return (uint4)(WEFT_PAIR(OPERAND, values[0], values[1]), WEFT_PAIR(OPERAND, values[2], values[3]),
                 WEFT_PAIR(OPERAND, values[4], values[5]),
                 WEFT_PAIR(OPERAND, values[6], values[7]));
}
#endif
