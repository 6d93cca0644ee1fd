// A scatter in the order of the updates. Each work-item owns UNITS units of up to 16 bytes, a
// group's size apart. A bad index is passed over.
#include <weft/ops/common/indices.cl>

kernel void scatter_units(WEFT_WALK_PARAMETERS, WeftSize count,
                          WEFT_INDEXING_PARAMETERS(UNIT, UNIT)) {
#pragma unroll
  for (uint k = 0; k < UNITS; ++k) {
    const WeftSize number = weft_unit_number(k, UNITS);
    if (number >= count) return;
    const WeftBlock unit = weft_block(number, 1, 1, WEFT_WALK);
    const ulong row = WEFT_INDEX_AT(unit.indices);
    if (row < table_rows)
      to[to_offset + row * index_stride + unit.to] = from[from_offset + unit.from];
  }
}
