// One tile's way through a pass on a GPU. The group ranks the tile's keys by a digit and sorts them
// in local memory, so that neighbouring work-items then write to neighbouring places. The values
// follow through the same memory. Between passes, global memory holds the keys' codes.
//
// ITEMS    work-items in a group
// EACH     keys that a work-item owns
// GENERAL  1 for 64-bit indices and any strides, 0 for packed arrays of fewer than 2^31
#pragma once

#include <weft/common/group_rank.cl>

#include "keys.cl"

#define TILE (ITEMS * EACH)
#define FOR_EACH(k) WEFT_RANK_FOR(k, EACH)
#define FOR_OWN_DIGITS(digit) for (uint digit = get_local_id(0); digit < DIGITS; digit += ITEMS)

#if GENERAL
typedef ulong Index;
#define KEY_AT(pairs, index) (pairs).keys[(index) * (pairs).key_stride]
#define VALUE_AT(pairs, index) (pairs).values[(index) * (pairs).value_stride]
#else
typedef uint Index;
#define KEY_AT(pairs, index) (pairs).keys[index]
#define VALUE_AT(pairs, index) (pairs).values[index]
#endif

#define ADD(a, b) ((a) + (b))
WEFT_DEFINE_GROUP_SCAN(scan_counts, Index, ADD)
WEFT_DEFINE_GROUP_RANK(rank, ITEMS, EACH)

typedef union {
  uint counters[WEFT_RANK_ROOM(ITEMS)];
  Index sums[ITEMS];
  Key codes[TILE];
  Value values[TILE];
} Room;

// Whether a tile of `count` has the entry that lies `distance` beyond the work-item's first. With
// the constant on a side of its own, a loop over tiles keeps no register for each entry's place.
WEFT_INLINE bool has_entry(uint count, uint own_first, uint distance) {
  return (int)distance < (int)(count - own_first);
}
#define HAS_RANKED(count, k) has_entry(count, rank_position(0), (k)*WEFT_RANK_TEAM(ITEMS))
#define HAS_SORTED(count, k) has_entry(count, get_local_id(0), (k)*ITEMS)

// A short tile is filled with the last code, which stays behind its keys.
WEFT_INLINE void load_codes(Key* codes, Pairs from, Index first, uint count, uint order) {
  const Coding coding = coding_of(order);
  const ulong own = (ulong)first + rank_position(0);
  if (count == TILE) {
    FOR_EACH(k) codes[k] = KEY_AT(from, own + k * WEFT_RANK_TEAM(ITEMS));
  } else {
    const Key last = decode(~(Key)0, coding);
    FOR_EACH(k) {
      codes[k] = HAS_RANKED(count, k) ? KEY_AT(from, own + k * WEFT_RANK_TEAM(ITEMS)) : last;
    }
  }
  if (order != 0) FOR_EACH(k) codes[k] = encode(codes[k], coding);
}

WEFT_INLINE void load_values(Value* values, Pairs from, Index first, uint count) {
  const ulong own = (ulong)first + rank_position(0);
  FOR_EACH(k) {
    values[k] = HAS_RANKED(count, k) ? VALUE_AT(from, own + k * WEFT_RANK_TEAM(ITEMS)) : 0;
  }
}

WEFT_INLINE void rank_codes(const Key* codes, uint* ranks, uint pass, local Room* room,
                            local uint* starts) {
  FOR_EACH(k) ranks[k] = digit_of(codes[k], pass);
  rank(ranks, room->counters, starts);
}

// Writes out the codes that lie sorted in `room`, and then moves their values. Number i of them
// goes to `i + shifts[digit]`.
WEFT_INLINE void store_tile(Pairs from, Pairs to, Index first, uint count, const uint* ranks,
                            uint pass, uint order, local Room* room, local const Index* shifts) {
  const uint item = get_local_id(0);
  const Coding coding = coding_of(order);
  Index places[EACH];
#define STORE_KEYS(is_there, key_of_code)                        \
  FOR_EACH(k) {                                                  \
    const Key code = room->codes[k * ITEMS + item];              \
    places[k] = shifts[digit_of(code, pass)] + k * ITEMS + item; \
    if (is_there) KEY_AT(to, places[k]) = key_of_code;           \
  }
  if (count == TILE && order == 0) {
    STORE_KEYS(true, code)
  } else {
    STORE_KEYS(HAS_SORTED(count, k), decode(code, coding))
  }
#if HAS_VALUES
  Value values[EACH];
  load_values(values, from, first, count);
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH(k) room->values[ranks[k]] = values[k];
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH(k) {
    if (HAS_SORTED(count, k)) VALUE_AT(to, places[k]) = room->values[k * ITEMS + item];
  }
#endif
}
