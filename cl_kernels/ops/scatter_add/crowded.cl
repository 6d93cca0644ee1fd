// Finds the rows that get very many updates, by sampling the indices, and gives each a slot in a
// small table for wide sums. One index of every SAMPLE_SPACING is taken, so a row with 32 times
// that many updates is missed with a chance of about 1e-10. The same indices give the same sample.
//
// `keys` is a hash set with linear probing, of `slots` entries, a power of two. Each is a row plus
// 1, or 0 if it is free, as at least half stay.
#include <weft/ops/common/indices.cl>

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

// Fibonacci hashing, with a second round that breaks up its regular steps.
static inline ulong hash_of(ulong number) {
  number *= 0x9e3779b97f4a7c15;
  return (number ^ number >> 32) * 0x9e3779b97f4a7c15 >> 24;
}

// Each work-item owns one index. A zeroed count for each slot follows the keys, and status[1] is
// set if some row is sampled so often that it needs its slot.
kernel void sample_rows(WEFT_EACH_INDEX_PARAMETERS, global ulong* keys, ulong slots,
                        global uint* status) {
  const WeftSize position = weft_unit_number(0, 1);
  if (position >= count ||
      position % SAMPLE_SPACING != hash_of(position / SAMPLE_SPACING) % SAMPLE_SPACING)
    return;
  const ulong row = WEFT_INDEX_NUMBER(position);
  if (row >= table_rows) return;
  for (ulong probe = hash_of(row);; ++probe) {
    const ulong found = atom_cmpxchg(keys + (probe & (slots - 1)), 0UL, row + 1);
    if (found != 0 && found != row + 1) continue;
    if (atom_inc(keys + slots + (probe & (slots - 1))) == 3) atomic_or(status + 1, 1);
    return;
  }
}

// Each work-item owns one index, and sends it on as a row or as a slot; the other is out of range.
// The first work-items also list each slot's row.
kernel void split_indices(WEFT_EACH_INDEX_PARAMETERS, global const ulong* keys, ulong slots,
                          global ulong* to_rows, global uint* to_slots, global ulong* slot_rows) {
  const WeftSize position = weft_unit_number(0, 1);
  if (position >= count) return;
  if (position < slots) slot_rows[position] = keys[position] - 1;
  const ulong row = WEFT_INDEX_NUMBER(position);
  ulong slot = hash_of(row) & (slots - 1);
  while (keys[slot] != 0 && keys[slot] != row + 1) slot = (slot + 1) & (slots - 1);
  const bool is_sampled = keys[slot] != 0;
  to_rows[position] = is_sampled ? ULONG_MAX : row;
  to_slots[position] = is_sampled ? slot : UINT_MAX;
}
