// Copies pieces of strided matrices into the dense layouts that cpu.cl multiplies from.
// LANES is the number of floats in a vector register.
#pragma once

#include <weft/common/arithmetic.cl>

// Tile sizes must reach the helpers as constants, and accumulators must never leave registers.
#define INLINE static inline __attribute__((always_inline))

typedef WEFT_JOIN(float, LANES) Vector;
#define LOAD_VECTOR(from) WEFT_JOIN(vload, LANES)(0, from)
#define STORE_VECTOR(value, to) WEFT_JOIN(vstore, LANES)(value, 0, to)

// The floats in a cache line.
#define LINE 16

// A hint only. Compilers that target the host drop OpenCL's own, and only they know Clang's.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define PREFETCH(address) __builtin_prefetch((const void*)(size_t)(address), 0, 2)
#else
#define PREFETCH(address) prefetch(address, 1)
#endif

typedef struct {
  global const float* first;
  long row_stride;
  long column_stride;
} Source;

INLINE global const float* element(Source source, long row, long column) {
  return source.first + row * source.row_stride + column * source.column_stride;
}

INLINE Source starting_at(Source source, long row, long column) {
  source.first = element(source, row, column);
  return source;
}

// Each shuffle sets all of its lanes: Oclgrind's check for uninitialised values crashes on others.
INLINE void transpose_4x4(global const float* from, long stride, local float* to, int pitch) {
  const float8 upper = (float8)(vload4(0, from), vload4(0, from + stride));
  const float8 lower = (float8)(vload4(0, from + 2 * stride), vload4(0, from + 3 * stride));
  const float8 left = (float8)(upper.s0415, lower.s0415);
  const float8 right = (float8)(upper.s2637, lower.s2637);
  vstore4(left.s0145, 0, to);
  vstore4(left.s2367, 0, to + pitch);
  vstore4(right.s0145, 0, to + 2 * pitch);
  vstore4(right.s2367, 0, to + 3 * pitch);
}

// Copies rows x columns elements into rows that are `pitch` apart. A source that is dense in
// either direction moves as vectors, all but its ragged edges.
INLINE void pack(Source source, int rows, int columns, local float* to, int pitch) {
  int done_rows = 0;
  int done_columns = 0;
  if (source.column_stride == 1) {
    done_rows = rows;
    done_columns = columns / LANES * LANES;
    for (int i = 0; i < rows; ++i) {
      global const float* row = element(source, i, 0);
      for (int j = 0; j < done_columns; j += LANES) {
        STORE_VECTOR(LOAD_VECTOR(row + j), to + i * pitch + j);
      }
    }
  } else if (source.row_stride == 1) {
    done_rows = rows / 4 * 4;
    done_columns = columns / 4 * 4;
    for (int j = 0; j < done_columns; j += 4) {
      global const float* column = element(source, 0, j);
      for (int i = 0; i < done_rows; i += 4) {
        transpose_4x4(column + i, source.column_stride, to + i * pitch + j, pitch);
      }
    }
  }
  for (int i = done_columns == columns ? done_rows : 0; i < rows; ++i) {
    for (int j = i < done_rows ? done_columns : 0; j < columns; ++j) {
      to[i * pitch + j] = *element(source, i, j);
    }
  }
}

// `count` is a multiple of LANES.
INLINE void clear(local float* to, int count) {
  for (int i = 0; i < count; i += LANES) STORE_VECTOR((Vector)(0.0f), to + i);
}

// Asks for about one element in each cache line of rows x columns.
INLINE void prefetch_lines(Source source, int rows, int columns) {
  const int row_step = source.row_stride == 1 ? LINE : 1;
  const int column_step = source.column_stride == 1 ? LINE : 1;
  for (int j = 0; j < columns; j += column_step) {
    for (int i = rows - 1; i >= 0; i -= row_step) PREFETCH(element(source, i, j));
  }
}
