// A gather for CPUs. Each work-item owns a few blocks of the output. Where those are made of a
// table's packed rows, it fetches the one that comes `lead` rows later while it copies one. A bad
// index gives zeros, and sets status[1].
#include <weft/common/cache_lines.cl>
#include <weft/common/work_group.cl>
#include <weft/ops/common/indices.cl>

// The hardware's prefetcher follows a longer row by itself.
#define MAX_FETCH_BYTES 1024

static inline void fetch_start(global const UNIT* row, ulong count) {
  for (ulong i = 0; i < min(count, (ulong)(MAX_FETCH_BYTES / sizeof(UNIT)));
       i += WEFT_LINE_BYTES / sizeof(UNIT))
    WEFT_FETCH_LINE(row + i);
}

kernel void gather_blocks(WEFT_WALK_PARAMETERS, WEFT_SHARE_PARAMETERS, ulong lead, uint streams,
                          WEFT_INDEXING_PARAMETERS(UNIT, UNIT), global uint* status) {
  WEFT_ONE_WIDE();
  const bool has_packed_rows =
      to_strides.s0 == 1 && from_strides.s0 == 1 && indices_strides.s0 == 0;
  bool is_any_bad = false;
  WEFT_FOR_SHARE(number) {
    const WeftBlock block = weft_block(number, width, height, WEFT_WALK);
    for (ulong row = 0; row < block.rows; ++row) {
      global UNIT* target = to + to_offset + block.to + row * to_strides.s1;
      const ulong source = from_offset + block.from + row * from_strides.s1;
      const ulong position = block.indices + row * indices_strides.s1;
      if (has_packed_rows && WEFT_INDEX_AT(position) < table_rows) {
        const ulong later =
            WEFT_INDEX_AT(position + min(lead, block.rows - 1 - row) * indices_strides.s1);
        if (later < table_rows) fetch_start(from + source + later * index_stride, block.columns);
        weft_copy_stretch(target, from + source + WEFT_INDEX_AT(position) * index_stride,
                          block.columns, streams);
        continue;
      }
      for (ulong column = 0; column < block.columns; ++column) {
        const ulong index = WEFT_INDEX_AT(position + column * indices_strides.s0);
        const bool is_bad = index >= table_rows;
        target[column * to_strides.s0] =
            is_bad ? 0 : from[source + index * index_stride + column * from_strides.s0];
        is_any_bad |= is_bad;
      }
    }
  }
  if (is_any_bad && status) atomic_or(status + 1, 1);
}
