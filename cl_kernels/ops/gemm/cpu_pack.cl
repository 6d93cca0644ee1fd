// Copies pieces of strided matrices into the dense layouts that the kernels for CPUs multiply from.
#pragma once

#include <weft/common/cache_lines.cl>

#include "cpu_source.cl"

// The sums in a cache line.
#define LINE (WEFT_BYTES(OPERAND) == 8 ? 8 : 16)

// Each shuffle sets all of its components: Oclgrind's check for uninitialised values crashes on
// others.
WEFT_INLINE void transpose_4x4(Source from, local Accumulator* to, int pitch) {
  typedef WEFT_VECTOR(OPERAND, 8) Eight;
  const Eight upper =
      (Eight)(LOAD_NEIGHBOURS(4, from, 0), LOAD_NEIGHBOURS(4, starting_at(from, 0, 1), 0));
  const Eight lower = (Eight)(LOAD_NEIGHBOURS(4, starting_at(from, 0, 2), 0),
                              LOAD_NEIGHBOURS(4, starting_at(from, 0, 3), 0));
  const Eight left = (Eight)(upper.s0415, lower.s0415);
  const Eight right = (Eight)(upper.s2637, lower.s2637);
  vstore4(left.s0145, 0, to);
  vstore4(left.s2367, 0, to + pitch);
  vstore4(right.s0145, 0, to + 2 * pitch);
  vstore4(right.s2367, 0, to + 3 * pitch);
}

// Dequantises a multiple of 32 along k: the columns of A, or the rows of B.
WEFT_INLINE void pack_weights(Source source, int rows, int columns, local Accumulator* to,
                              int pitch) {
  for (int line = 0; line < (source.is_b ? columns : rows); ++line) {
    for (int k = 0; k < (source.is_b ? rows : columns); k += 32) {
      const Source run = source.is_b ? starting_at(source, k, line) : starting_at(source, line, k);
      Accumulator weights[32];
#pragma unroll
      for (int p = 0; p < 32; p += VECTOR_WIDTH) STORE_VECTOR(vector_of(run, p), weights + p);
#pragma unroll
      for (int p = 0; p < 32; p += source.is_b ? 1 : VECTOR_WIDTH) {
        if (source.is_b) {
          to[(k + p) * pitch + line] = weights[p];
        } else {
          STORE_VECTOR(LOAD_VECTOR(weights + p), to + line * pitch + k + p);
        }
      }
    }
  }
}

// Copies rows x columns elements into rows that are `pitch` apart. A source that is dense in
// either direction moves as vectors, all but its ragged edges.
WEFT_INLINE void pack(Source source, int rows, int columns, local Accumulator* to, int pitch) {
  if (entry_bytes(source) == 1) return pack_weights(source, rows, columns, to, pitch);
  int done_rows = 0;
  int done_columns = 0;
  if (source.column_stride == entry_bytes(source)) {
    done_rows = rows;
    done_columns = columns / VECTOR_WIDTH * VECTOR_WIDTH;
    for (int i = 0; i < rows; ++i) {
      const Source row = starting_at(source, i, 0);
      for (int j = 0; j < done_columns; j += VECTOR_WIDTH) {
        STORE_VECTOR(vector_of(row, j), to + i * pitch + j);
      }
    }
  } else if (source.row_stride == entry_bytes(source)) {
    done_rows = rows / 4 * 4;
    done_columns = columns / 4 * 4;
    for (int j = 0; j < done_columns; j += 4) {
      for (int i = 0; i < done_rows; i += 4) {
        transpose_4x4(starting_at(source, i, j), to + i * pitch + j, pitch);
      }
    }
  }
  for (int i = done_columns == columns ? done_rows : 0; i < rows; ++i) {
    for (int j = i < done_rows ? done_columns : 0; j < columns; ++j) {
      to[i * pitch + j] = entry_of_source(starting_at(source, i, j));
    }
  }
}

// `count` is a multiple of VECTOR_WIDTH.
WEFT_INLINE void clear(local Accumulator* to, int count) {
  for (int i = 0; i < count; i += VECTOR_WIDTH) STORE_VECTOR((Vector)(0), to + i);
}

// Asks for about one element in each cache line of rows x columns.
WEFT_INLINE void prefetch_lines(Source source, int rows, int columns) {
  const int row_step = source.row_stride == entry_bytes(source) ? LINE : 1;
  const int column_step = source.column_stride == entry_bytes(source) ? LINE : 1;
  for (int j = 0; j < columns; j += column_step) {
    for (int i = rows - 1; i >= 0; i -= row_step) WEFT_FETCH_LINE(starting_at(source, i, j).first);
  }
}
