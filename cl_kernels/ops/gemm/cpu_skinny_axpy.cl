// The part of cpu_skinny.cl for a B whose rows have no gaps: multiples of them are added to the
// sums, and a tile of TILE_ROWS x STREAMS factors stays in vector registers for a whole chunk.
#pragma once

// For `count` rows of B, from row `first` on. Meanwhile each tile fetches its part of the next
// rows, so that memory is never idle.
WEFT_INLINE void add_rows(Span span, Source b, int top, int first, int count) {
  Accumulator factors[TILE_ROWS][STREAMS];
#pragma unroll
  for (int i = 0; i < TILE_ROWS; ++i) {
#pragma unroll
    for (int p = 0; p < STREAMS; ++p)
      factors[i][p] = p < count ? span.a[(top + i) * span.a_pitch + first + p] : 0;
  }
  local Accumulator* sums = span.sums + top * span.sums_pitch;
  const int whole = span.columns / VECTOR_WIDTH * VECTOR_WIDTH, tiles = span.rows / TILE_ROWS;
  const long pace = WEFT_CEIL_DIV(VECTOR_WIDTH * WEFT_BYTES(B_TYPE), tiles);
  long ahead = STREAMS * b.row_stride + top / TILE_ROWS * pace * (whole / VECTOR_WIDTH);
  for (int j = 0; j < whole; j += VECTOR_WIDTH, ahead += pace) {
    Vector tile[TILE_ROWS];
#pragma unroll
    for (int i = 0; i < TILE_ROWS; ++i) tile[i] = LOAD_VECTOR(sums + i * span.sums_pitch + j);
#pragma unroll
    for (int p = 0; p < STREAMS; ++p) {
      if (p >= count) continue;
      const Source row = starting_at(b, first + p, 0);
      WEFT_FETCH_LINE(row.first + ahead);
      const Vector operands = vector_of(row, j);
#pragma unroll
      for (int i = 0; i < TILE_ROWS; ++i) tile[i] += factors[i][p] * operands;
    }
#pragma unroll
    for (int i = 0; i < TILE_ROWS; ++i) STORE_VECTOR(tile[i], sums + i * span.sums_pitch + j);
  }
  for (int j = whole; j < span.columns; ++j) {
    for (int p = first; p < first + count; ++p) {
      const Accumulator operand = entry_of_source(starting_at(b, p, j));
      for (int i = 0; i < TILE_ROWS; ++i)
        sums[i * span.sums_pitch + j] += span.a[(top + i) * span.a_pitch + p] * operand;
    }
  }
}

WEFT_INLINE void sum_span(Span span, Source b) {
  for (int i = 0; i < span.rows; ++i)
    clear(span.sums + i * span.sums_pitch,
          WEFT_CEIL_DIV(span.columns, VECTOR_WIDTH) * VECTOR_WIDTH);
  int p = 0;
  for (; p + STREAMS <= span.depth; p += STREAMS) {
    for (int top = 0; top < span.rows; top += TILE_ROWS) add_rows(span, b, top, p, STREAMS);
  }
  for (; p < span.depth; ++p) {
    for (int top = 0; top < span.rows; top += TILE_ROWS) add_rows(span, b, top, p, 1);
  }
}
