// What the kernels for matrix units have in common: the order of their jobs, and the epilogue, from
// a warp's accumulators to C. A job is one split of k for one tile of TILE_M x TILE_N.
//
// Tiles go down a band of BAND rows of them before they go across, so that those in progress form a
// square and share their operands in the L2 cache. C's rows are whole, aligned runs of
// C_RUN numbers, which is 1, 2, 4 or 8.
#pragma once

#include <weft/common/matrix.cl>

#include "product.cl"

#if WEFT_UNIT_IS_NVIDIA
#include <weft/ptx/quad.cl>
#endif

#define OPERAND_IS_TF32 (WEFT_BYTES(OPERAND) == 4)
#if OPERAND_IS_TF32
#define OPERAND_TYPE tf32
#else
#define OPERAND_TYPE OPERAND
#endif

#define C_HAS_RUNS (C_RUN >= WEFT_MATRIX_RUN)
#define C_HAS_PACKS (C_RUN == 8)

typedef struct {
  uint batch, split;
  uint row, column;
  uint first_k, end_k;
} Job;

WEFT_INLINE Job job_at(uint index, uint m, uint n, uint k, uint split_length) {
  const uint down = WEFT_CEIL_DIV(m, TILE_M), across = WEFT_CEIL_DIV(n, TILE_N);
  const uint splits = WEFT_CEIL_DIV(k, split_length);
  const uint tile = index % (down * across), matrix = index / (down * across);
  const uint band = tile / (BAND * across), place = tile % (BAND * across);
  const uint height = min(down - band * BAND, (uint)BAND);

  Job job;
  job.batch = matrix / splits;
  job.split = matrix % splits;
  job.row = (band * BAND + place % height) * TILE_M;
  // Every other band runs backwards, and so starts with the part of B that was used last.
  job.column = (band % 2 == 0 ? place / height : across - 1 - place / height) * TILE_N;
  job.first_k = job.split * split_length;
  job.end_k = min(job.first_k + split_length, k);
  return job;
}

// 16 rows of a warp's sums, in a C of m x n.
typedef struct {
  uint row, column;  // Of the lane's first sum.
  uint m, n;
} Strip;

WEFT_INLINE Strip strip_at(uint top, uint left, uint m, uint n) {
  const Strip strip = {top + weft_c_row(0), left + weft_c_column(0), m, n};
  return strip;
}

WEFT_INLINE uint row_of(Strip strip, uint sum) {
  return strip.row + weft_c_place(0, sum % WEFT_C_SIZE).row;
}

WEFT_INLINE uint column_of(Strip strip, uint sum) {
  return strip.column + weft_c_shift(sum);
}

WEFT_INLINE bool exists(Strip strip, uint sum) {
  return row_of(strip, sum) < strip.m && column_of(strip, sum) < strip.n;
}

WEFT_INLINE global Result* entry_for(const Output* out, Strip strip, uint sum) {
  return out->c + row_of(strip, sum) * out->row_stride +
         column_of(strip, sum) * (C_HAS_RUNS ? 1 : out->column_stride);
}

WEFT_INLINE void scale_strip(const Output* out, Strip strip, float* accumulators, uint count) {
#pragma unroll
  for (uint i = 0; i < count; ++i) accumulators[i] *= out->alpha;
  if (out->beta != 0) {
#pragma unroll
    for (uint i = 0; i < count; ++i) {
      if (exists(strip, i))
        accumulators[i] += out->beta * WEFT_LOAD(RESULT, entry_for(out, strip, i));
    }
  }
}

WEFT_INLINE void add_biases(const Output* out, Strip strip, float* accumulators, uint count) {
#if HAS_BIAS
  float biases[16];  // Unless the bias has rows, a column's serves each of the lane's rows.
#pragma unroll
  for (uint i = 0; i < count; ++i) {
    const uint row = min(row_of(strip, i), strip.m - 1);
    const uint column = min(column_of(strip, i), strip.n - 1);
    float* bias = biases + weft_c_shift(i) % 16;
    if (BIAS_HAS_ROWS || weft_c_slot(i) == 0) *bias = WEFT_LOAD(BIAS, bias_of(out, row, column));
    accumulators[i] += *bias;
  }
#endif
}

WEFT_INLINE void activate_strip(const Output* out, Strip strip, float* accumulators, uint count) {
#pragma unroll
  for (uint i = 0; i < count; ++i) {
    accumulators[i] = FINISH_SUM(
        &out->epilogue, ACTIVATE(accumulators[i]),
        INDEX_OF(min(row_of(strip, i), strip.m - 1), min(column_of(strip, i), strip.n - 1)));
  }
}

// Turns a lane's `count` sums into results, where they are.
WEFT_INLINE void strip_epilogue(const Output* out, Strip strip, float* accumulators, uint count) {
  scale_strip(out, strip, accumulators, count);
  add_biases(out, strip, accumulators, count);
  activate_strip(out, strip, accumulators, count);
}

#if WEFT_UNIT_IS_NVIDIA && WEFT_BYTES(RESULT) == 2
// A quad trades its pairs, so that each lane writes 16 bytes at once and no sector is half written.
WEFT_INLINE void store_packs(const Output* out, Strip strip, const float* results, uint count) {
  WEFT_EACH(piece, count / 16) WEFT_EACH(slot, 2) {
    const float* first = results + 16 * piece + 2 * slot;
    const uint4 pack = ptx_quad_transpose(
        (uint4)(WEFT_ROUND_RUN(RESULT, first), WEFT_ROUND_RUN(RESULT, first + 4),
                WEFT_ROUND_RUN(RESULT, first + 8), WEFT_ROUND_RUN(RESULT, first + 12)));
    const uint row = row_of(strip, 2 * slot);
    const uint column = strip.column + 32 * piece + 3 * weft_c_column(0);
    if (row < strip.m && column < strip.n)
      *(global uint4*)(out->c + row * out->row_stride + column) = pack;
  }
}
#endif

WEFT_INLINE void store_strip(const Output* out, Strip strip, const float* results, uint count) {
#if WEFT_UNIT_IS_NVIDIA && WEFT_BYTES(RESULT) == 2
  if (C_HAS_PACKS && count % 16 == 0) return store_packs(out, strip, results, count);
#endif
#pragma unroll
  for (uint i = 0; i < count; i += C_HAS_RUNS ? WEFT_MATRIX_RUN : 1) {
    if (!exists(strip, i)) continue;
    global Result* entry = entry_for(out, strip, i);
#if !C_HAS_RUNS
    WEFT_STORE(RESULT, entry, results[i]);
#elif WEFT_BYTES(RESULT) == 2
    *(global WeftRun*)entry = WEFT_ROUND_RUN(RESULT, results + i);
#else
    *(global WEFT_VECTOR(f32, WEFT_MATRIX_RUN)*)entry = WEFT_RUN_OF(results + i);
#endif
  }
}
