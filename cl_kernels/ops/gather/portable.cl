// A gather in the order of the output. Each work-item owns UNITS units of up to 16 bytes, a group's
// size apart, so a long row is spread over many and short rows share a group. All the indices are
// in flight together, and then all the units. A bad index gives zeros, and sets status[1].
#include <weft/ops/common/indices.cl>

kernel void gather_units(WEFT_WALK_PARAMETERS, WeftSize count, WEFT_INDEXING_PARAMETERS(UNIT, UNIT),
                         global uint* status) {
  WeftBlock units[UNITS];
  ulong rows[UNITS];
  UNIT values[UNITS];
#pragma unroll
  for (uint k = 0; k < UNITS; ++k) {
    units[k] = weft_block(min(weft_unit_number(k, UNITS), count - 1), 1, 1, WEFT_WALK);
    rows[k] = WEFT_INDEX_AT(units[k].indices);
  }
  bool is_any_bad = false;
#pragma unroll
  for (uint k = 0; k < UNITS; ++k) {
    const bool is_bad = rows[k] >= table_rows;
    values[k] = is_bad ? (UNIT)0 : from[from_offset + rows[k] * index_stride + units[k].from];
    is_any_bad |= is_bad;
  }
#pragma unroll
  for (uint k = 0; k < UNITS; ++k) {
    if (weft_unit_number(k, UNITS) < count) to[to_offset + units[k].to] = values[k];
  }
  if (is_any_bad && status) atomic_or(status + 1, 1);
}
