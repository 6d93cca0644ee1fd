// The way to the radix sort and back, for long rows that are wanted whole or nearly so. The sort
// takes packed rows of codes, and their indices if those are wanted.
//
// A group owns ITEMS entries for each work-item. Neighbouring groups take the same part of
// neighbouring rows, so that they share cache lines if the rows are interleaved.
//
// Defines: CODE, which is KEY but no narrower than u16; and ITEMS.
#include "entries.cl"

#define OWN_ROW (weft_group_number() - weft_group_number() / rows * rows)
#define FOR_OWN_PLACES(place, end)                                                        \
  _Pragma("unroll") for (ulong turn = 0,                                                  \
                         place = weft_group_number() / rows * ITEMS * get_local_size(0) + \
                                 get_local_id(0);                                         \
                         turn < ITEMS; ++turn, place += get_local_size(0)) if (place < (end))

#define SORTED_PARAMETERS global WEFT_BITS(CODE) * codes, global uint *places

kernel void pack_rows(ROW_PARAMETERS, SORTED_PARAMETERS) {
  const WeftBlock block = weft_block(OWN_ROW, 1, 1, WEFT_WALK);
  const Row row = ROW_AT(block);
  const ulong start = OWN_ROW * length;
  FOR_OWN_PLACES(place, length) {
    codes[start + place] = CODE_OF(entry_at(&row, place));
    if (row.has_indices) places[start + place] = place;
  }
}

kernel void unpack_rows(ROW_PARAMETERS, SORTED_PARAMETERS) {
  const WeftBlock block = weft_block(OWN_ROW, 1, 1, WEFT_WALK);
  const Row row = ROW_AT(block);
  const ulong start = OWN_ROW * length;
  FOR_OWN_PLACES(place, k) {
    store_entry(&row, place,
                ENTRY(row.has_values ? codes[start + place] : 0,
                      row.has_indices ? places[start + place] : 0));
  }
}
