// What compaction's kernels share. A first one counts the set flags of each tile. The host scans
// those counts into `ends`, and a second one moves each tile's values to just below its end.
//
// Values move as the bits of VALUE_TYPE. A flag is set if it has any of the bits of `flag_mask`,
// which leaves out a float's sign.
#pragma once

#include <weft/common/types.cl>

typedef WEFT_BITS(VALUE_TYPE) Value;
typedef WEFT_BITS(FLAG_TYPE) Flag;

#define FLAGS_PARAMETERS                                                          \
  ulong length, global const Flag *flags, ulong flags_offset, ulong flags_stride, \
      WEFT_BITS(FLAG_TYPE) flag_mask

#define MOVE_PARAMETERS                                                                        \
  FLAGS_PARAMETERS, global const ulong *ends, global const Value *values, ulong values_offset, \
      ulong values_stride, global Value *kept, ulong kept_offset, ulong kept_stride,           \
      ulong capacity, global uchar *count, ulong count_offset, uint count_bytes

static inline ulong start_of_tile(global const ulong* ends) {
  return get_group_id(0) == 0 ? 0 : ends[get_group_id(0) - 1];
}

static inline void write_count(global uchar* count, ulong offset, uint bytes,
                               global const ulong* ends) {
  if (get_group_id(0) + 1 != get_num_groups(0) || get_local_id(0) != 0) return;
  if (bytes == sizeof(uint)) {
    ((global uint*)count)[offset] = (uint)ends[get_group_id(0)];
  } else {
    ((global ulong*)count)[offset] = ends[get_group_id(0)];
  }
}
