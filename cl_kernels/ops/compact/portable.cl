// Each group owns a tile, and each of its work-items a run of 16 consecutive flags.
#include <weft/common/group_reduce.cl>
#include <weft/common/group_scan.cl>
#include <weft/ops/compact/operands.cl>

#define RUN 16
#define BATCH 4
#define PACK WEFT_PACK(FLAG_TYPE)

static inline uint add(uint a, uint b) {
  return a + b;
}
WEFT_DEFINE_GROUP_REDUCE(group_sum, uint, add)
WEFT_DEFINE_GROUP_SCAN(group_offsets, uint, add)

// Flag `i` of a pack. Through a union, Intel's compiler would keep the pack in memory.
WEFT_INLINE Flag flag_in(uint4 pack, uint i) {
  const uint byte = i * sizeof(Flag);
  const uint2 pair = byte < 8 ? pack.lo : pack.hi;
  if (sizeof(Flag) == 8) return as_ulong(pair);
  return (byte % 8 < 4 ? pair.x : pair.y) >> 8 * (byte % 4);
}

// A bit for each flag of this work-item's run.
static inline uint read_run(FLAGS_PARAMETERS) {
  const ulong first = (ulong)get_global_id(0) * RUN;
  if (first >= length) return 0;
  flags += flags_offset + first * flags_stride;
  uint bits = 0;
  if (flags_stride == 1 && first + RUN <= length && (size_t)flags % sizeof(uint4) == 0) {
#pragma unroll
    for (uint pack = 0; pack < RUN / PACK; ++pack) {
      const uint4 words = ((global const uint4*)flags)[pack];
#pragma unroll
      for (uint i = 0; i < PACK; ++i)
        bits |= (uint)((flag_in(words, i) & flag_mask) != 0) << (pack * PACK + i);
    }
  } else {
    for (uint i = 0; i < min((ulong)RUN, length - first); ++i)
      bits |= (uint)((flags[i * flags_stride] & flag_mask) != 0) << i;
  }
  return bits;
}

kernel void count_tiles(FLAGS_PARAMETERS, global ulong* counts) {
  local uint room[GROUP];
  const uint bits = read_run(length, flags, flags_offset, flags_stride, flag_mask);
  const uint total = group_sum(popcount(bits), room);
  if (get_local_id(0) == 0) counts[get_group_id(0)] = total;
}

// Lists where in the tile the kept values lie. Neighbouring work-items then copy neighbours in that
// list, so they write without gaps, and read no line of values that are all dropped.
kernel void move_tiles(MOVE_PARAMETERS) {
  local uint room[GROUP];
  local ushort sources[GROUP * RUN];
  const uint item = get_local_id(0);
  const ulong start = min(start_of_tile(ends), capacity);
  const uint bits = read_run(length, flags, flags_offset, flags_stride, flag_mask);
  uint total;
  uint rank = group_offsets(popcount(bits), 0, room, &total);
#pragma unroll
  for (uint i = 0; i < RUN; ++i) {
    if (bits >> i & 1) sources[rank++] = item * RUN + i;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  total = min((ulong)total, capacity - start);
  values += values_offset + (ulong)get_group_id(0) * GROUP * RUN * values_stride;
  kept += kept_offset + start * kept_stride;
  for (uint first = item; first < total; first += BATCH * GROUP) {
    Value batch[BATCH];
#pragma unroll
    for (uint i = 0; i < BATCH; ++i)
      batch[i] = values[sources[min(first + i * GROUP, total - 1)] * values_stride];
#pragma unroll
    for (uint i = 0; i < BATCH; ++i) {
      if (first + i * GROUP < total) kept[(first + i * GROUP) * kept_stride] = batch[i];
    }
  }
  write_count(count, count_offset, count_bytes, ends);
}
