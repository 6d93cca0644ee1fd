// Compaction on a CPU. Each group is one work-item, which owns a tile of TILE flags.
#include <weft/common/work_group.cl>
#include <weft/ops/compact/operands.cl>

kernel void count_tiles(FLAGS_PARAMETERS, global ulong* counts) {
  WEFT_ONE_WIDE();
  const ulong first = get_group_id(0) * TILE;
  const ulong size = min((ulong)TILE, length - first);
  flags += flags_offset + first * flags_stride;
  uint total = 0;
  ulong i = 0;
  if (flags_stride == 1) {
    int16 counts = 0;
    for (; i + 16 <= size; i += 16)
      counts -= convert_int16((vload16(0, flags + i) & flag_mask) != (Flag)0);
    const int4 quarters = counts.s0123 + counts.s4567 + counts.s89ab + counts.scdef;
    total = quarters.x + quarters.y + quarters.z + quarters.w;
  }
  for (; i < size; ++i) total += (flags[i * flags_stride] & flag_mask) != 0;
  counts[get_group_id(0)] = total;
}

// Writes every value, and moves on only after one that is kept, so no branch depends on a flag.
kernel void move_tiles(MOVE_PARAMETERS) {
  WEFT_ONE_WIDE();
  const ulong first = get_group_id(0) * TILE;
  const ulong last = min(first + TILE, length);
  const ulong end = min(ends[get_group_id(0)], capacity);
  flags += flags_offset;
  values += values_offset;
  kept += kept_offset;
  for (ulong i = first, to = start_of_tile(ends); to < end && i < last; ++i) {
    kept[to * kept_stride] = values[i * values_stride];
    to += (flags[i * flags_stride] & flag_mask) != 0;
  }
  write_count(count, count_offset, count_bytes, ends);
}
