// GEMM with few rows on a CPU, which reads B from memory once, in place and in the order that it
// lies in. If ALONG_K its columns have no gaps, and otherwise its rows have none.
//
// Each core takes a share of the columns, a chunk at a time, and goes along k in spans. It widens a
// span of A into local memory, and keeps the chunk's CELLS sums in the L1 cache. STREAMS rows or
// columns of B are read at once, and meet A in tiles of TILE_ROWS rows while the next are fetched.
// The products of a span are added in sequence, and the spans' sums with compensation.
#include <weft/common/compensated.cl>
#include <weft/common/work_group.cl>

#include "cpu_pack.cl"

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

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void gemm_cpu_skinny(PRODUCT_PARAMETERS,
                                                                           int span_length,
                                                                           int chunk_columns) {
  WEFT_ONE_WIDE();
  local Vector a_span[A_CELLS / VECTOR_WIDTH], sums[CELLS / VECTOR_WIDTH];
  Accumulator totals[CELLS], excesses[CELLS];

  const ulong batch = get_group_id(2);
  const int m = sizes.m;
  const Source whole_a = SOURCE_AT(a, batch), whole_b = SOURCE_AT(b, batch);
  const Output out = OUTPUT_AT(batch, 0);
  Span span = {(local Accumulator*)a_span, (local Accumulator*)sums, span_length + LINE,
               chunk_columns, WEFT_CEIL_DIV(m, TILE_ROWS) * TILE_ROWS};
  clear(span.a + m * span.a_pitch, (span.rows - m) * span.a_pitch);

  const long right = share_start(sizes.n, VECTOR_WIDTH, 0, get_group_id(0) + 1);
  for (long left = share_start(sizes.n, VECTOR_WIDTH, 0, get_group_id(0)); left < right;
       left += chunk_columns) {
    span.columns = (int)min(right - left, (long)chunk_columns);
    for (int i = 0; i < m; ++i) {
      for (int at = i * chunk_columns; at < i * chunk_columns + span.columns; ++at)
        totals[at] = excesses[at] = 0;
    }
    for (long start = 0; start < k; start += span_length) {
      span.depth = (int)min((long)k - start, (long)span_length);
      pack(starting_at(whole_a, 0, start), m, span.depth, span.a, span.a_pitch);
      sum_span(span, starting_at(whole_b, start, left));
      for (int i = 0; i < m; ++i) {
        for (int at = i * chunk_columns; at < i * chunk_columns + span.columns; ++at)
          WEFT_ADD_COMPENSATED(Accumulator, totals[at], excesses[at], span.sums[at]);
      }
    }
    for (int i = 0; i < m; ++i) {
      for (int j = 0; j < span.columns; ++j)
        store_result(&out, totals[i * chunk_columns + j], i, left + j);
    }
  }
}
