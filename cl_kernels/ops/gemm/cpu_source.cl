// How the kernels for CPUs read A and B, whichever types they have.
#pragma once

#include "cpu_common.cl"

#ifdef WEIGHTS
#define WEIGHTS_WIDTH VECTOR_WIDTH
#include <weft/ops/common/quantized/vectors.cl>
#endif

// A or B, from some entry on. Strides count bytes.
typedef struct {
  bool is_b;  // The compiler folds this away.
  global const uchar* first;
  long row_stride;
  long column_stride;
  uint in_block;  // If it is quantised, `first` is a block, and this the entry's place in it.
} Source;

#define IS_B_a false
#define IS_B_b true
// Initialises a Source from a kernel's parameter.
#define SOURCE_AT(name, batch)                                                                   \
  {                                                                                              \
    IS_B_##name, (global const uchar*)MATRIX_AT(name, batch), name##_strides.row * sizeof *name, \
        name##_strides.column * sizeof *name                                                     \
  }

// Of the operands, only quantised ones are bytes.
WEFT_INLINE long entry_bytes(Source source) {
  return source.is_b ? WEFT_BYTES(B_TYPE) : WEFT_BYTES(A_TYPE);
}

WEFT_INLINE Source starting_at(Source source, long row, long column) {
#ifdef WEIGHTS
  if (entry_bytes(source) == 1) {
    const ulong k = source.in_block + (source.is_b ? row : column);
    source.first += k / BLOCK_WEIGHTS * BLOCK_BYTES +
                    (source.is_b ? column * source.column_stride : row * source.row_stride);
    source.in_block = BLOCK_WEIGHTS == 32 ? 0 : k % BLOCK_WEIGHTS / 32 * 32;
    return source;
  }
#endif
  source.first += row * source.row_stride + column * source.column_stride;
  return source;
}

#define ENTRIES_OF(type, source) ((global const WEFT_STORED(type)*)(source).first)
#define LOAD_AS(type, width, source, skipped)      \
  WEFT_JOIN(convert_, WEFT_VECTOR(OPERAND, width)) \
  (WEFT_LOAD_VECTOR(type, width, ENTRIES_OF(type, source) + (skipped)))
// So many neighbours in memory, which are not quantised.
#define LOAD_NEIGHBOURS(width, source, skipped)            \
  ((source).is_b ? LOAD_AS(B_TYPE, width, source, skipped) \
                 : LOAD_AS(A_TYPE, width, source, skipped))

WEFT_INLINE Accumulator entry_of_source(Source source) {
  return source.is_b ? WEFT_LOAD(B_TYPE, ENTRIES_OF(B_TYPE, source))
                     : WEFT_LOAD(A_TYPE, ENTRIES_OF(A_TYPE, source));
}

// Neighbours in memory. If they are quantised, `skipped` has no bit in common with `in_block`.
WEFT_INLINE Vector vector_of(Source source, int skipped) {
#ifdef WEIGHTS
  if (entry_bytes(source) == 1) return weights_at(source.first, source.in_block, skipped);
#endif
  return LOAD_NEIGHBOURS(VECTOR_WIDTH, source, skipped);
}
