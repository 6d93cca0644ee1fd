// Copies pieces of strided matrices into the dense layouts that cpu.cl multiplies from.
#pragma once

#include "cpu_common.cl"

// The sums in a cache line.
#define LINE (WEFT_BYTES(OPERAND) == 8 ? 8 : 16)

// A hint only. Compilers that target the host drop OpenCL's own, and only they know Clang's.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define PREFETCH(address) __builtin_prefetch((const void*)(size_t)(address), 0, 2)
#else
#define PREFETCH(address) prefetch(address, 1)
#endif

typedef struct {
  global const Operand* first;
  long row_stride;
  long column_stride;
} Source;

WEFT_INLINE global const Operand* element(Source source, long row, long column) {
  return source.first + row * source.row_stride + column * source.column_stride;
}

WEFT_INLINE Source starting_at(Source source, long row, long column) {
  source.first = element(source, row, column);
  return source;
}

// Each shuffle sets all of its components: Oclgrind's check for uninitialised values crashes on
// others.
WEFT_INLINE void transpose_4x4(global const Operand* from, long stride, local Accumulator* to,
                               int pitch) {
  typedef WEFT_VECTOR(OPERAND, 8) Eight;
  const Eight upper =
      (Eight)(WEFT_LOAD_VECTOR(OPERAND, 4, from), WEFT_LOAD_VECTOR(OPERAND, 4, from + stride));
  const Eight lower = (Eight)(WEFT_LOAD_VECTOR(OPERAND, 4, from + 2 * stride),
                              WEFT_LOAD_VECTOR(OPERAND, 4, from + 3 * stride));
  const Eight left = (Eight)(upper.s0415, lower.s0415);
  const Eight right = (Eight)(upper.s2637, lower.s2637);
  vstore4(left.s0145, 0, to);
  vstore4(left.s2367, 0, to + pitch);
  vstore4(right.s0145, 0, to + 2 * pitch);
  vstore4(right.s2367, 0, to + 3 * pitch);
}

// Copies rows x columns elements into rows that are `pitch` apart. A source that is dense in
// either direction moves as vectors, all but its ragged edges.
WEFT_INLINE void pack(Source source, int rows, int columns, local Accumulator* to, int pitch) {
  int done_rows = 0;
  int done_columns = 0;
  if (source.column_stride == 1) {
    done_rows = rows;
    done_columns = columns / VECTOR_WIDTH * VECTOR_WIDTH;
    for (int i = 0; i < rows; ++i) {
      global const Operand* row = element(source, i, 0);
      for (int j = 0; j < done_columns; j += VECTOR_WIDTH) {
        STORE_VECTOR(LOAD_OPERANDS(row + j), to + i * pitch + j);
      }
    }
  } else if (source.row_stride == 1) {
    done_rows = rows / 4 * 4;
    done_columns = columns / 4 * 4;
    for (int j = 0; j < done_columns; j += 4) {
      global const Operand* column = element(source, 0, j);
      for (int i = 0; i < done_rows; i += 4) {
        transpose_4x4(column + i, source.column_stride, to + i * pitch + j, pitch);
      }
    }
  }
  for (int i = done_columns == columns ? done_rows : 0; i < rows; ++i) {
    for (int j = i < done_rows ? done_columns : 0; j < columns; ++j) {
      to[i * pitch + j] = WEFT_LOAD(OPERAND, element(source, i, j));
    }
  }
}

// `count` is a multiple of VECTOR_WIDTH.
WEFT_INLINE void clear(local Accumulator* to, int count) {
  for (int i = 0; i < count; i += VECTOR_WIDTH) STORE_VECTOR((Vector)(0), to + i);
}

// Asks for about one element in each cache line of rows x columns.
WEFT_INLINE void prefetch_lines(Source source, int rows, int columns) {
  const int row_step = source.row_stride == 1 ? LINE : 1;
  const int column_step = source.column_stride == 1 ? LINE : 1;
  for (int j = 0; j < columns; j += column_step) {
    for (int i = rows - 1; i >= 0; i -= row_step) PREFETCH(element(source, i, j));
  }
}
