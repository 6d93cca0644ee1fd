// The part of cpu_skinny.cl for a B whose columns have no gaps, as quantised ones never have: dot
// products, of which a tile of TILE_ROWS x STREAMS stays in vector registers for a whole span.
#pragma once

#ifdef WEIGHTS
#define STEP BLOCK_WEIGHTS
#define STEP_BYTES BLOCK_BYTES
// One row is better scaled after its products.
#define SCALES_LAST (HAS_ONE_ROW && BLOCK_WEIGHTS == 32)
#define MASKS_NIBBLES (SCALES_LAST && WEIGHTS_ARE(q4_0))
#else
#define STEP (WEFT_LINE_BYTES / WEFT_BYTES(B_TYPE))
#define STEP_BYTES WEFT_LINE_BYTES
#endif

#if MASKS_NIBBLES
#include "cpu_nibbles.cl"
#define STEPS_IN_TURN nibble_steps
#else
#define STEPS_IN_TURN(block, turn) steps_at(block, 0, (turn)*VECTOR_WIDTH)
#endif

WEFT_INLINE Accumulator add_components(Vector vector) {
  Accumulator components[VECTOR_WIDTH];
  STORE_VECTOR(vector, components);
#pragma unroll
  for (int kept = VECTOR_WIDTH / 2; kept > 0; kept /= 2) {
#pragma unroll
    for (int i = 0; i < kept; ++i) components[i] += components[i + kept];
  }
  return components[0];
}

// Adds the products of step number `step`, which starts at `b` in the first column.
WEFT_INLINE void add_step(Vector partial[STREAMS][TILE_ROWS], Span span, int top, long step,
                          Source b) {
  const local Accumulator* a = span.a + top * span.a_pitch + step * STEP;
#if SCALES_LAST
  Vector sums[STREAMS];
#pragma unroll
  for (int turn = 0; turn < STEP / VECTOR_WIDTH; ++turn) {
    const Vector row = LOAD_VECTOR(a + turn * VECTOR_WIDTH);
#pragma unroll
    for (int j = 0; j < STREAMS; ++j) {
      const Vector steps = STEPS_IN_TURN(starting_at(b, 0, j).first, turn);
      sums[j] = turn == 0 ? row * steps : row * steps + sums[j];
    }
  }
#pragma unroll
  for (int j = 0; j < STREAMS; ++j) {
    partial[j][0] +=
        sums[j] * WEFT_WIDEN(f16, VECTOR_WIDTH, two_bytes_at(starting_at(b, 0, j).first));
  }
#else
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
#endif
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
      if (j < columns) sums[(top + i) * span.sums_pitch + j] = add_components(partial[j][i]);
    }
  }
}

WEFT_INLINE void sum_span(Span span, Source b) {
  b.row_stride = WEFT_BYTES(B_TYPE);
  b.in_block = 0;
#if MASKS_NIBBLES
  arrange_for_nibbles(span.a, span.depth);
#endif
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
