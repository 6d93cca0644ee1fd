// GEMM with very few rows on a CPU, which reads B once, in place and in the order that it lies in.
//
// Each core takes a share of the columns, CHUNK at a time, and keeps their sums for all ROWS rows
// in the L1 cache. If ALONG_K, B's columns and A's rows have no gaps; otherwise B's rows have none.
// STREAMS of those are read at once: few enough for the hardware's prefetcher to follow.
#include <weft/common/compensated.cl>
#include <weft/common/work_group.cl>

#include "cpu_common.cl"

#define STREAMS 4
// The products of a span of k are added in sequence, and the spans' sums with compensation.
#define SPAN (ALONG_K ? 512 * VECTOR_WIDTH : 512)

// Past the edge of C the last row is used again, and its sums are not stored.
typedef struct {
  const global Operand* rows[ROWS];
  long stride;
} Rows;

WEFT_INLINE Accumulator add_components(Vector vector) {
  Accumulator components[VECTOR_WIDTH];
  STORE_VECTOR(vector, components);
  Accumulator total = 0;
#pragma unroll
  for (int component = 0; component < VECTOR_WIDTH; ++component) total += components[component];
  return total;
}

// Sets the sums from `start` to `end` along k, of STREAMS columns from `first` on. `last` is the
// last that exists.
WEFT_INLINE void sum_columns(local Accumulator* accumulators, const Rows* a,
                             const global Operand* b, long stride, long start, long end, int first,
                             int last) {
  Vector partial[STREAMS][ROWS] = {{0}};
  const long whole = end / VECTOR_WIDTH * VECTOR_WIDTH;
  for (long p = start; p < whole; p += VECTOR_WIDTH) {
#pragma unroll
    for (int j = 0; j < STREAMS; ++j) {
      const Vector operands = LOAD_OPERANDS(b + min(first + j, last) * stride + p);
#pragma unroll
      for (int i = 0; i < ROWS; ++i) partial[j][i] += LOAD_OPERANDS(a->rows[i] + p) * operands;
    }
  }
#pragma unroll
  for (int j = 0; j < STREAMS; ++j) {
    const global Operand* column = b + min(first + j, last) * stride;
#pragma unroll
    for (int i = 0; i < ROWS; ++i) {
      Accumulator sum = add_components(partial[j][i]);
      for (long p = whole; p < end; ++p) {
        sum += WEFT_LOAD(OPERAND, a->rows[i] + p) * WEFT_LOAD(OPERAND, column + p);
      }
      accumulators[i * CHUNK + first + j] = sum;
    }
  }
}

// Adds the products with `count` rows of B, from row `first` on, to the sums.
WEFT_INLINE void add_rows(local Accumulator* accumulators, const Rows* a, const global Operand* b,
                          long stride, long first, int count, int columns) {
  Accumulator operands[ROWS][STREAMS];
#pragma unroll
  for (int i = 0; i < ROWS; ++i) {
    for (int p = 0; p < count; ++p)
      operands[i][p] = WEFT_LOAD(OPERAND, a->rows[i] + (first + p) * a->stride);
  }
  b += first * stride;
  const int whole = columns / VECTOR_WIDTH * VECTOR_WIDTH;
  for (int j = 0; j < whole; j += VECTOR_WIDTH) {
#pragma unroll
    for (int i = 0; i < ROWS; ++i) {
      Vector sum = LOAD_VECTOR(accumulators + i * CHUNK + j);
      for (int p = 0; p < count; ++p) sum += operands[i][p] * LOAD_OPERANDS(b + p * stride + j);
      STORE_VECTOR(sum, accumulators + i * CHUNK + j);
    }
  }
  for (int j = whole; j < columns; ++j) {
#pragma unroll
    for (int i = 0; i < ROWS; ++i) {
      for (int p = 0; p < count; ++p)
        accumulators[i * CHUNK + j] += operands[i][p] * WEFT_LOAD(OPERAND, b + p * stride + j);
    }
  }
}

// Sets the sums of a chunk's columns over one span of k.
WEFT_INLINE void sum_span(local Accumulator* accumulators, const Rows* a,
                          const global Operand* chunk, MatrixStrides strides, long start, long end,
                          int columns) {
#if ALONG_K
  for (int j = 0; j < columns; j += STREAMS)
    sum_columns(accumulators, a, chunk, strides.column, start, end, j, columns - 1);
#else
  for (int i = 0; i < ROWS; ++i) {
    for (int j = 0; j < columns; ++j) accumulators[i * CHUNK + j] = 0;
  }
  long p = start;
  for (; p + STREAMS <= end; p += STREAMS)
    add_rows(accumulators, a, chunk, strides.row, p, STREAMS, columns);
  for (; p < end; ++p) add_rows(accumulators, a, chunk, strides.row, p, 1, columns);
#endif
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void gemm_cpu_skinny(PRODUCT_PARAMETERS) {
  WEFT_ONE_WIDE();
  local Accumulator accumulators[ROWS * CHUNK];
  Accumulator totals[ROWS * CHUNK], excesses[ROWS * CHUNK];

  const ulong batch = get_group_id(2);
  const int m = sizes.m;
  const Output out = OUTPUT_AT(batch, 0);
  Rows rows;
  rows.stride = a_strides.column;
#pragma unroll
  for (int i = 0; i < ROWS; ++i) rows.rows[i] = MATRIX_AT(a, batch) + min(i, m - 1) * a_strides.row;

  const long right = share_start(sizes.n, VECTOR_WIDTH, 0, get_group_id(0) + 1);
  for (long left = share_start(sizes.n, VECTOR_WIDTH, 0, get_group_id(0)); left < right;
       left += CHUNK) {
    const int columns = (int)min(right - left, (long)CHUNK);
    const global Operand* chunk = MATRIX_AT(b, batch) + left * b_strides.column;
    for (int i = 0; i < m; ++i) {
      for (int j = 0; j < columns; ++j) totals[i * CHUNK + j] = excesses[i * CHUNK + j] = 0;
    }
    for (long start = 0; start < k; start += SPAN) {
      sum_span(accumulators, &rows, chunk, b_strides, start, min(start + SPAN, (long)k), columns);
      for (int i = 0; i < m; ++i) {
        for (int at = i * CHUNK; at < i * CHUNK + columns; ++at)
          WEFT_ADD_COMPENSATED(Accumulator, totals[at], excesses[at], accumulators[at]);
      }
    }
    for (int i = 0; i < m; ++i) {
      for (int j = 0; j < columns; ++j) store_result(&out, totals[i * CHUNK + j], i, left + j);
    }
  }
}
