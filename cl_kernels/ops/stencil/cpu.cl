// A stencil for CPUs. Each work-item owns a few blocks of the output, and goes along their rows in
// spans of VECTORS vectors, which it sums in registers. It reads the input where it lies. Only a
// span that meets a border, or is strided, goes through a private copy, TAPS weights at a time.
// With LONG_SUMS, the sums move to compensated totals after every TAPS weights of a row.
#include <weft/common/cache_lines.cl>
#include <weft/common/work_group.cl>
#include <weft/ops/stencil/stencil.cl>

#if WEFT_BYTES(TYPE) == 4
#define VECTOR_WIDTH 16
#else
#define VECTOR_WIDTH 8
#endif
#define VECTORS 4
#define SPAN (VECTORS * VECTOR_WIDTH)
#define TAPS 64

typedef WEFT_JOIN(WEFT_VALUE(TYPE), VECTOR_WIDTH) Vector;
#define LOAD WEFT_JOIN(vload, VECTOR_WIDTH)
#define STORE WEFT_JOIN(vstore, VECTOR_WIDTH)

// A macro, since `values` may be global or private.
#define ADD_WEIGHTED(sums, weight, values) \
  _Pragma("unroll") for (int v = 0; v < VECTORS; ++v) sums[v] += (weight)*LOAD(v, values)

WEFT_INLINE void move_to_totals(Vector sums[VECTORS], Vector totals[VECTORS]) {
#pragma unroll
  for (int v = 0; v < VECTORS; ++v) WEFT_MOVE_TO_TOTAL(Vector, totals[v], sums[v]);
}

WEFT_INLINE void store_span(global Real* to, ulong stride, const Vector sums[VECTORS], ulong count,
                            bool streams) {
  if (count == SPAN && stride == 1) {
#pragma unroll
    for (int v = 0; v < VECTORS; ++v) {
      if (streams && weft_starts_line(to))
        WEFT_STREAM(sums[v], (global Vector*)to + v);
      else
        STORE(sums[v], v, to);
    }
    return;
  }
  Real values[SPAN];
#pragma unroll
  for (int v = 0; v < VECTORS; ++v) STORE(sums[v], v, values);
  for (ulong x = 0; x < count; ++x) to[x * stride] = values[x];
}

kernel void stencil_blocks(WEFT_WALK_PARAMETERS, WEFT_SHARE_PARAMETERS, uint streams,
                           STENCIL_PARAMETERS) {
  WEFT_ONE_WIDE();
  const long plane_columns = sizes.s0, plane_rows = sizes.s1;
  Real staged[SPAN + TAPS] = {0};
  WEFT_FOR_SHARE(number) {
    const WeftBlock block = weft_block(number, width, height, WEFT_WALK);
    global const Real* plane = from + PLANE_START(block);
    for (long y = 0; y < block.rows; ++y) {
      for (long x = 0; x < block.columns; x += SPAN) {
        const long count = min((long)block.columns - x, (long)SPAN);
        const long first = block.column + x - left;
        const bool is_inside = from_strides.s0 == 1 && first >= 0 &&
                               first + SPAN + filter_columns - 1 <= plane_columns;
        Vector sums[VECTORS] = {0, 0, 0, 0}, totals[VECTORS] = {0, 0, 0, 0};
        for (long i = 0; i < filter_rows; ++i) {
          const long row = source_of(block.row + y + i - top, plane_rows, border);
          global const Real* line = plane + max(row, 0L) * from_strides.s1;
          if (is_inside && row >= 0) {
            for (long j = 0; j < filter_columns; ++j) {
              ADD_WEIGHTED(sums, WEIGHT(i, j), line + first + j);
              if (LONG_SUMS && (filter_columns - j) % TAPS == 1) move_to_totals(sums, totals);
            }
            continue;
          }
          for (long j = 0; j < filter_columns; j += TAPS) {
            const long taps = min(filter_columns - j, (long)TAPS);
            for (long k = 0; k < count + taps - 1; ++k) {
              const long column = source_of(first + j + k, plane_columns, border);
              staged[k] = row >= 0 && column >= 0 ? line[column * from_strides.s0] : 0;
            }
            for (long k = 0; k < taps; ++k) ADD_WEIGHTED(sums, WEIGHT(i, j + k), staged + k);
            if (LONG_SUMS) move_to_totals(sums, totals);
          }
        }
        store_span(to + to_offset + block.to + y * to_strides.s1 + x * to_strides.s0, to_strides.s0,
                   LONG_SUMS ? totals : sums, count, streams);
      }
    }
  }
}
