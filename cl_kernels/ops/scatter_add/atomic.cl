// A scatter-add by atomics. Each work-item owns one column of RUN consecutive rows of the updates,
// and its neighbours own the next columns. It adds up successive terms that go to one place before
// it sends them, which spares most atomics when the indices are sorted or all the same.
#include <weft/ops/common/indices.cl>
#include <weft/ops/scatter_add/atomic_add.cl>

#define NOWHERE ULONG_MAX

// Whether most indices are out of range, so that it pays to wait for each before its update is
// read.
#ifndef SKIPS_MOST
#define SKIPS_MOST 0
#endif

kernel void scatter_atomically(WEFT_WALK_PARAMETERS, WeftSize blocks,
                               WEFT_INDEXING_PARAMETERS(WEFT_VALUE(UPDATE_TYPE), Number)) {
  if (weft_unit_number(0, 1) >= blocks) return;
  const WeftBlock block = weft_block(weft_unit_number(0, 1), 1, RUN, WEFT_WALK);

  ulong places[RUN];
  Number terms[RUN];
#pragma unroll
  for (uint k = 0; k < RUN; ++k) {
    const WeftSize row = min((WeftSize)k, block.rows - 1);
    const ulong index = WEFT_INDEX_AT(block.indices + row * (WeftSize)indices_strides.s1);
    const bool is_read = !SKIPS_MOST || index < table_rows;
    terms[k] = is_read ? from[from_offset + block.from + row * (WeftSize)from_strides.s1] : 0;
    places[k] = k < block.rows && index < table_rows
                    ? index * index_stride + block.to + row * (WeftSize)to_strides.s1
                    : NOWHERE;
  }
#pragma unroll
  for (uint k = 0; k < RUN; ++k) {
    if (k + 1 < RUN && places[k + 1] == places[k])
      terms[k + 1] += terms[k];
    else if (places[k] != NOWHERE)
      add_atomically(to + to_offset + places[k], terms[k]);
  }
}
