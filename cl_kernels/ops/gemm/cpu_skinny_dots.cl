// The part of cpu_skinny.cl for a B whose columns have no gaps, as quantised ones never have: dot
// products, of which a tile of TILE_ROWS x STREAMS stays in vector registers for a whole span.
#pragma once

#ifdef WEIGHTS
#define STEP 32
#define STEP_BYTES WEFT_CEIL_DIV(BLOCK_BYTES* STEP, BLOCK_WEIGHTS)
#else
#define STEP_BYTES WEFT_LINE_BYTES
#define STEP (STEP_BYTES / WEFT_BYTES(B_TYPE))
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

// Adds the products of one step, which starts at `from` in each column and at `a` in A's first row.
WEFT_INLINE void add_step(Vector partial[STREAMS][TILE_ROWS], const local Accumulator* a,
                          int a_pitch, const Source* from) {
#if defined(WEIGHTS) && BLOCK_WEIGHTS == STEP && TILE_ROWS == 1
  // One row is better scaled after its products.
#pragma unroll
  for (int j = 0; j < STREAMS; ++j) {
    Vector sum = LOAD_VECTOR(a) * steps_at(from[j].first, 0, 0);
#pragma unroll
    for (int p = VECTOR_WIDTH; p < STEP; p += VECTOR_WIDTH)
      sum += LOAD_VECTOR(a + p) * steps_at(from[j].first, 0, p);
    partial[j][0] += sum * WEFT_WIDEN(f16, VECTOR_WIDTH, two_bytes_at(from[j].first));
  }
#else
#pragma unroll
  for (int p = 0; p < STEP; p += VECTOR_WIDTH) {
    Vector operands[STREAMS];
#pragma unroll
    for (int j = 0; j < STREAMS; ++j) operands[j] = vector_of(from[j], p);
#pragma unroll
    for (int i = 0; i < TILE_ROWS; ++i) {
      const Vector row = LOAD_VECTOR(a + i * a_pitch + p);
#pragma unroll
      for (int j = 0; j < STREAMS; ++j) partial[j][i] += row * operands[j];
    }
  }
#endif
}

// Meanwhile each tile fetches its part of the next columns, so that memory is never idle.
WEFT_INLINE void sum_tile(Span span, Source b, int top, int left) {
  const int whole = span.depth / STEP * STEP, tiles = span.rows / TILE_ROWS;
  const long pace = WEFT_CEIL_DIV(STEP_BYTES, tiles);
  long ahead = STREAMS * b.column_stride + top / TILE_ROWS * pace * (whole / STEP);
  Source columns[STREAMS];
#pragma unroll
  for (int j = 0; j < STREAMS; ++j) columns[j] = starting_at(b, 0, min(left + j, span.columns - 1));

  const local Accumulator* a = span.a + top * span.a_pitch;
  Vector partial[STREAMS][TILE_ROWS] = {{0}};
  for (int p = 0; p < whole; p += STEP, ahead += pace) {
    Source from[STREAMS];
#pragma unroll
    for (int j = 0; j < STREAMS; ++j) {
      WEFT_FETCH_LINE(columns[j].first + ahead);
      from[j] = starting_at(columns[j], p, 0);
    }
    add_step(partial, a + p, span.a_pitch, from);
  }

#pragma unroll
  for (int i = 0; i < TILE_ROWS; ++i) {
#pragma unroll
    for (int j = 0; j < STREAMS; ++j) {
      span.sums[(top + i) * span.sums_pitch + min(left + j, span.columns - 1)] =
          add_components(partial[j][i]);
    }
  }
}

WEFT_INLINE void sum_span(Span span, Source b) {
  b.row_stride = WEFT_BYTES(B_TYPE);
  for (int left = 0; left < span.columns; left += STREAMS) {
    for (int top = 0; top < span.rows; top += TILE_ROWS) sum_tile(span, b, top, left);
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
