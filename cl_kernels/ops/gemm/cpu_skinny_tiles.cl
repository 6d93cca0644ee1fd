// The dot products of several rows of A (cpu_skinny_dots.cl). A tile of TILE_ROWS x STREAMS stays
// in vector registers for a whole span.
#pragma once

#include <weft/ops/common/horizontal.cl>

// Adds the products of step number `step`, which starts at `b` in the first column.
WEFT_INLINE void add_step(Vector partial[STREAMS][TILE_ROWS], Span span, int top, long step,
                          Source b) {
  const local Accumulator* a = span.a + top * span.a_pitch + step * STEP;
#pragma unroll
  for (int p = 0; p < STEP; p += VECTOR_WIDTH) {
    Vector operands[STREAMS];
#pragma unroll
    for (int j = 0; j < STREAMS; ++j) operands[j] = vector_of(starting_at(b, 0, j), p);
#pragma unroll
    for (int i = 0; i < TILE_ROWS; ++i) {
      const Vector row = LOAD_VECTOR(a + i * span.a_pitch + p);
#pragma unroll
      for (int j = 0; j < STREAMS; ++j) partial[j][i] += row * operands[j];
    }
  }
}

// For the STREAMS columns that start at `b`. Meanwhile the next ones are fetched, each during one
// part of the steps and a share of it by each tile, so that memory is never idle.
WEFT_INLINE void sum_tile(Span span, Source b, int top, local Accumulator* sums, int columns) {
  const long steps = span.depth / STEP, part_steps = WEFT_CEIL_DIV(steps, STREAMS);
  const long pace = WEFT_CEIL_DIV(STREAMS * STEP_BYTES, span.rows / TILE_ROWS);
  Vector partial[STREAMS][TILE_ROWS] = {{0}};
#pragma unroll 1
  for (long part = 0; part < STREAMS; ++part) {
    const global uchar* ahead =
        starting_at(b, 0, STREAMS + part).first + top / TILE_ROWS * pace * part_steps;
    const long end = min((part + 1) * part_steps, steps);
#pragma unroll 1
    for (long step = part * part_steps; step < end; ++step, ahead += pace) {
#pragma unroll
      for (int line = 0; line < STREAMS * STEP_BYTES; line += WEFT_LINE_BYTES)
        WEFT_FETCH_LINE(ahead + line);
      add_step(partial, span, top, step, starting_at(b, step * STEP, 0));
    }
  }
#pragma unroll
  for (int j = 0; j < STREAMS; ++j) {
#pragma unroll
    for (int i = 0; i < TILE_ROWS; ++i) {
      if (j < columns) sums[(top + i) * span.sums_pitch + j] = ADD_COMPONENTS(partial[j][i]);
    }
  }
}

WEFT_INLINE void sum_steps(Span span, Source b) {
  for (int left = 0, count = STREAMS; left < span.columns; left += count) {
    // Each of the last few columns serves as all the streams.
    Source columns = starting_at(b, 0, left);
    if (left + STREAMS > span.columns) {
      columns.column_stride = 0;
      count = 1;
    }
    for (int top = 0; top < span.rows; top += TILE_ROWS)
      sum_tile(span, columns, top, span.sums + left, count);
  }
}
