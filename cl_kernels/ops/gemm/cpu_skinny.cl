// GEMM with few rows on a CPU, which reads B from memory once, in place and in the order that it
// lies in. If ALONG_K its columns have no gaps, and otherwise its rows have none.
//
// Each group takes a share of the columns, a chunk at a time, and goes along k in spans. It widens
// a span of A into local memory, and keeps the chunk's CELLS sums in the L1 cache. STREAMS rows or
// columns of B are read at once, and meet A in tiles of TILE_ROWS rows while the next are fetched.
// The products of a span are added in sequence, and the spans' sums with compensation.
//
// A chunk is a multiple of CHUNK_UNIT columns. If HALVES is 2, it takes half of them from each half
// of B, whose columns are then each other's partners (pairs.cl).
#include <weft/common/compensated.cl>
#include <weft/common/work_group.cl>

#include "cpu_pack.cl"
#include "pairs.cl"

#ifdef HAS_NORM
#include "norm.cl"
#endif

// A span of A, and the sums that it gives for a chunk. Each has a multiple of TILE_ROWS rows.
typedef struct {
  local Accumulator *a, *sums;
  int a_pitch, sums_pitch;
  int rows, depth, columns;
} Span;

#if ALONG_K
#include "cpu_skinny_dots.cl"
#else
#include "cpu_skinny_axpy.cl"
#endif

// Stores a row of a chunk that has `columns` from `left` on, in each half.
WEFT_INLINE void store_chunk_row(const Output* out, const Accumulator* totals, int half_pitch,
                                 int row, long left, int columns) {
#if PAIR_DISTANCE == 0
  const int results = columns;
  const long first_result = left;
#else
  const int results = columns * HALVES / 2;
  const long first_result = left * HALVES / 2;
#define FIRST_SUM(pair) totals[HALVES == 2 ? (pair) : first_column_of(pair)]
#define PARTNER(pair) \
  totals[HALVES == 2 ? half_pitch + (pair) : first_column_of(pair) + PAIR_DISTANCE]
#endif

#if HAS_EPILOGUE
  for (int j = 0; j < results; j += VECTOR_WIDTH) {
    const int count = min(results - j, VECTOR_WIDTH);
    Accumulator sums[VECTOR_WIDTH], partners[VECTOR_WIDTH];
    for (int i = 0; i < VECTOR_WIDTH; ++i) {
      const int at = j + min(i, count - 1);
#if PAIR_DISTANCE == 0
      sums[i] = partners[i] = plain_result(out, totals[at], row, first_result + at);
#else
      const WEFT_VECTOR(OPERAND, 2) pair =
          activate_pair(out, FIRST_SUM(at), PARTNER(at), row, first_result + at);
      sums[i] = pair.x;
      partners[i] = pair.y;
#endif
    }
    STORE_VECTOR(apply_epilogue(&out->epilogue, LOAD_VECTOR(sums), LOAD_VECTOR(partners),
                                INDEX_OF(row, first_result + j), INDEX_OF(0, 1), count),
                 sums);
    for (int i = 0; i < count; ++i)
      WEFT_STORE(RESULT, entry_of(out, row, first_result + j + i), sums[i]);
  }
#elif PAIR_DISTANCE > 0
  for (int j = 0; j < results; ++j)
    store_pair(out, FIRST_SUM(j), PARTNER(j), row, first_result + j);
#else
  for (int j = 0; j < results; ++j) store_result(out, totals[j], row, first_result + j);
#endif
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void gemm_cpu_skinny(PRODUCT_PARAMETERS,
                                                                           int span_length,
                                                                           int chunk_columns) {
  WEFT_ONE_WIDE();
  local Vector a_span[A_CELLS / VECTOR_WIDTH], sums[CELLS / VECTOR_WIDTH];
  Accumulator totals[CELLS], excesses[CELLS];

  const ulong batch = get_group_id(2);
  const int m = sizes.m, half_pitch = chunk_columns / HALVES;
  const long half_n = sizes.n / HALVES;
  const Source whole_a = SOURCE_AT(a, batch), whole_b = SOURCE_AT(b, batch);
  const Output out = OUTPUT_AT(0);
  Span span = {(local Accumulator*)a_span, (local Accumulator*)sums, span_length + LINE,
               chunk_columns, WEFT_CEIL_DIV(m, TILE_ROWS) * TILE_ROWS};
  clear(span.a + m * span.a_pitch, (span.rows - m) * span.a_pitch);

  const long right = share_start(half_n, CHUNK_UNIT / HALVES, 0, get_group_id(0) + 1);
  for (long left = share_start(half_n, CHUNK_UNIT / HALVES, 0, get_group_id(0)); left < right;
       left += half_pitch) {
    span.columns = (int)min(right - left, (long)half_pitch);
    for (int part = 0; part < m * HALVES; ++part) {
      for (int at = part * half_pitch; at < part * half_pitch + span.columns; ++at)
        totals[at] = excesses[at] = 0;
    }
    for (int side = 0; side < HALVES; ++side) {
      for (long start = 0; start < k; start += span_length) {
        span.depth = (int)min((long)k - start, (long)span_length);
#ifdef HAS_NORM
        for (int i = 0; i < m; ++i) {
          NormRow row = NORM_ROW(batch, i);
          summarize_row(&row, k, epsilon);
          for (int p = 0; p < span.depth; p += 8) {
            Accumulator values[8];
            load_normalized(values, &row, start + p, 8);
            vstore8(vload8(0, values), 0, span.a + i * span.a_pitch + p);
          }
        }
#else
        pack(starting_at(whole_a, 0, start), m, span.depth, span.a, span.a_pitch);
#endif
        sum_span(span, starting_at(whole_b, start, side * half_n + left));
        for (int i = 0; i < m; ++i) {
          const int first = i * chunk_columns + side * half_pitch;
          for (int j = 0; j < span.columns; ++j)
            WEFT_ADD_COMPENSATED(Accumulator, totals[first + j], excesses[first + j],
                                 span.sums[i * chunk_columns + j]);
        }
      }
    }
    for (int i = 0; i < m; ++i)
      store_chunk_row(&out, totals + i * chunk_columns, half_pitch, i, left, span.columns);
  }
}
