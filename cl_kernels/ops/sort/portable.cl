// A pass of a radix sort in three launches, in which no group waits for another. Each group owns a
// run of `run` keys, a whole number of tiles. `counts` has a row for each digit, with an entry for
// each group and then one for the total. Each row of keys has such a table.
#include "tile.cl"

// Of each counter, so that equal digits seldom meet in one.
#define COPIES (ITEMS < 8 ? 1 : 8)
#define LOADS 8
#define TABLE_START(runs) (get_group_id(1) * DIGITS * ((runs) + 1))

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void count_digits(PAIRS_PARAMETERS(from),
                                                                            ulong count, uint run,
                                                                            uint pass, uint order,
                                                                            global Index* counts) {
  local uint counters[DIGITS * COPIES];
  counts += TABLE_START(get_num_groups(0));
  const Pairs from = PAIRS_OF(from);
  const Coding coding = coding_of(order);
  const uint item = get_local_id(0);
  for (uint i = item; i < DIGITS * COPIES; i += ITEMS) counters[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const ulong first = (ulong)get_group_id(0) * run;
  const uint own = min(count - first, (ulong)run);
  local uint* copy = counters + item % COPIES;
  uint i = item;
  for (; i + (LOADS - 1) * ITEMS < own; i += LOADS * ITEMS) {
    Key keys[LOADS];
#pragma unroll
    for (uint k = 0; k < LOADS; ++k) keys[k] = KEY_AT(from, first + i + k * ITEMS);
#pragma unroll
    for (uint k = 0; k < LOADS; ++k)
      atomic_inc(copy + digit_of(encode(keys[k], coding), pass) * COPIES);
  }
  for (; i < own; i += ITEMS)
    atomic_inc(copy + digit_of(encode(KEY_AT(from, first + i), coding), pass) * COPIES);
  barrier(CLK_LOCAL_MEM_FENCE);

  FOR_OWN_DIGITS(digit) {
    uint sum = 0;
    for (uint c = 0; c < COPIES; ++c) sum += counters[digit * COPIES + (c + item) % COPIES];
    counts[digit * (get_num_groups(0) + 1) + get_group_id(0)] = sum;
  }
}

// Each group makes one digit's row count the keys in earlier runs.
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void sum_counts(global Index* counts,
                                                                          uint runs) {
  local Index room[ITEMS];
  global Index* row = counts + TABLE_START(runs) + get_group_id(0) * (runs + 1);
  const uint share = WEFT_CEIL_DIV(runs, ITEMS);
  const uint first = get_local_id(0) * share, end = min(first + share, runs);
  Index own = 0, total;
  for (uint i = first; i < end; ++i) own += row[i];
  Index before = scan_counts(own, 0, room, &total);
  for (uint i = first; i < end; ++i) {
    const Index counted = row[i];
    row[i] = before;
    before += counted;
  }
  if (first == 0) row[runs] = total;
}

// Sets `next` to where the group's first key of each digit goes.
WEFT_INLINE void find_places(local Index* next, global const Index* counts, local Index* room) {
  const uint pitch = get_num_groups(0) + 1;
  const uint share = WEFT_CEIL_DIV(DIGITS, ITEMS);
  const uint first = get_local_id(0) * share, end = min(first + share, (uint)DIGITS);
  Index own = 0, total;
  for (uint digit = first; digit < end; ++digit) own += counts[digit * pitch + pitch - 1];
  Index before = scan_counts(own, 0, room, &total);
  for (uint digit = first; digit < end; ++digit) {
    next[digit] = before + counts[digit * pitch + get_group_id(0)];
    before += counts[digit * pitch + pitch - 1];
  }
}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void scatter_runs(
    PAIRS_PARAMETERS(from), PAIRS_PARAMETERS(to), ulong count, uint run, uint pass, uint from_order,
    uint to_order, global const Index* counts) {
  local Room room;
  local uint starts[DIGITS + 1];
  local Index next[DIGITS], shifts[DIGITS];
  const Pairs from = PAIRS_OF(from), to = PAIRS_OF(to);
  find_places(next, counts + TABLE_START(get_num_groups(0)), room.sums);

  Index first = (Index)get_group_id(0) * run;
  const Index end = min((ulong)first + run, count);
  do {
    const uint in_tile = min(end - first, (Index)TILE);
    Key codes[EACH];
    uint ranks[EACH];
    load_codes(codes, from, first, in_tile, from_order);
    barrier(CLK_LOCAL_MEM_FENCE);
    rank_codes(codes, ranks, pass, &room, starts);
    FOR_EACH(k) room.codes[ranks[k]] = codes[k];
    FOR_OWN_DIGITS(digit) {
      shifts[digit] = next[digit] - starts[digit];
      next[digit] += starts[digit + 1] - starts[digit];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    store_tile(from, to, first, in_tile, ranks, pass, to_order, &room, shifts);
    first += TILE;
  } while (first < end);
}
