// The part of cpu_skinny.cl for a B whose columns have no gaps, as quantised ones never have: dot
// products. They advance in steps of a cache line or a block of weights.
#pragma once

#ifdef WEIGHTS
#define STEP BLOCK_WEIGHTS
#define STEP_BYTES BLOCK_BYTES
#else
#define STEP (WEFT_LINE_BYTES / WEFT_BYTES(B_TYPE))
#define STEP_BYTES WEFT_LINE_BYTES
#endif

// Each has a `sum_steps`, which sets a span's sums to those of its whole steps.
#if HAS_ONE_ROW
#include "cpu_skinny_gemv.cl"
#else
#include "cpu_skinny_tiles.cl"
#endif

WEFT_INLINE void sum_span(Span span, Source b) {
  b.row_stride = WEFT_BYTES(B_TYPE);
  b.in_block = 0;
  sum_steps(span, b);
#ifndef WEIGHTS
  for (int p = span.depth / STEP * STEP; p < span.depth; ++p) {
    for (int j = 0; j < span.columns; ++j) {
      const Accumulator operand = entry_of_source(starting_at(b, p, j));
      for (int i = 0; i < span.rows; ++i)
        span.sums[i * span.sums_pitch + j] += span.a[i * span.a_pitch + p] * operand;
    }
  }
#endif
}
