// A radix sort that reads the keys once to count the digits of all passes, and then only once in
// each pass. A group owns one tile. It learns where its keys go by looking back at what the tiles
// before it have posted, and takes its tile from a ticket, so that it waits only for groups that
// have started. The first 256 work-items own a digit each.
//
// Build it with WEFT_USE_PTX, for the ranking.
//
// LOOK_BACK  earlier tiles whose posts are fetched at once
#include "tile.cl"

#define COUNTING_ITEMS 512
#define LOADS 8
#define BANKS 32

// Each row has one. It starts as zeros.
typedef struct {
  uint totals[PASSES][DIGITS];
  uint tickets[DIGITS];
  // For each tile and digit. The top bit alternates from pass to pass, which makes older posts
  // stale without clearing them. Below it is the tile's own count, or else SETTLED plus the place
  // after its last key.
  uint posts[];
} Ledger;

static inline global Ledger* ledger_of_row(global uint* words, uint count) {
  return (global Ledger*)(words +
                          get_group_id(1) * DIGITS * (PASSES + 1 + WEFT_CEIL_DIV(count, TILE)));
}

#define FRESH_BIT 0x80000000u
#define SETTLED (TILE + 1)

// Each lane counts in a bank of its own, whatever the keys: bank b holds digits of pass b % PASSES,
// and the lanes go through a key's digits from different starts.
WEFT_INLINE void count_key(local uint* counters, Key code) {
  const uint lane = get_local_id(0) % BANKS;
  code = rotate(code, (Key)(KEY_BITS - 8 * (lane % PASSES)));
#pragma unroll
  for (uint i = 0; i < PASSES; ++i) {
    const uint bank = lane - lane % PASSES + (lane + i) % PASSES;
    atomic_inc(counters + digit_of(code, i) * BANKS + bank);
  }
}

kernel __attribute__((reqd_work_group_size(COUNTING_ITEMS, 1, 1))) void count_all_digits(
    PAIRS_PARAMETERS(from), uint count, uint order, global uint* ledger_words) {
  local uint counters[DIGITS * BANKS];
  global Ledger* ledger = ledger_of_row(ledger_words, count);
  const Pairs from = PAIRS_OF(from);
  const Coding coding = coding_of(order);
  const uint item = get_local_id(0);
  for (uint i = item; i < DIGITS * BANKS; i += COUNTING_ITEMS) counters[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  uint i = get_group_id(0) * LOADS * COUNTING_ITEMS + item;
  for (; i + (LOADS - 1) * COUNTING_ITEMS < count;
       i += get_num_groups(0) * LOADS * COUNTING_ITEMS) {
    Key keys[LOADS];
#pragma unroll
    for (uint k = 0; k < LOADS; ++k) keys[k] = (from.keys + i)[k * COUNTING_ITEMS];
#pragma unroll
    for (uint k = 0; k < LOADS; ++k) count_key(counters, encode(keys[k], coding));
  }
  for (; i < count; i += COUNTING_ITEMS) count_key(counters, encode(from.keys[i], coding));
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint total = item; total < PASSES * DIGITS; total += COUNTING_ITEMS) {
    const uint digit = total / PASSES, pass = total % PASSES;
    uint sum = 0;
    for (uint bank = 0; bank < BANKS; bank += PASSES)
      sum += counters[digit * BANKS + (bank + total) % BANKS];
    if (sum != 0) atomic_add(&ledger->totals[pass][digit], sum);
  }
}

// Where a tile's first key of one digit goes. `posts` are that digit's. Tile 0 only ever posts a
// settled place, so the search ends there at the latest.
static inline uint look_back(volatile global const uint* posts, int tile, uint fresh) {
  uint passed = 0;
  for (;; tile -= LOOK_BACK) {
    uint seen[LOOK_BACK];
#pragma unroll
    for (int i = 0; i < LOOK_BACK; ++i) seen[i] = posts[max(tile - 1 - i, 0) * DIGITS] ^ fresh;
#pragma unroll
    for (int i = 0; i < LOOK_BACK; ++i) {
      while (seen[i] & FRESH_BIT) seen[i] = posts[max(tile - 1 - i, 0) * DIGITS] ^ fresh;
      passed += seen[i];
      if (seen[i] >= SETTLED) return passed - SETTLED;
    }
  }
}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void sweep_tiles(
    PAIRS_PARAMETERS(from), PAIRS_PARAMETERS(to), uint count, uint pass, uint from_order,
    uint to_order, global uint* ledger_words) {
  local Room room;
  local uint starts[DIGITS + 1], shifts[DIGITS], ticket;
  global Ledger* ledger = ledger_of_row(ledger_words, count);
  const Pairs from = PAIRS_OF(from), to = PAIRS_OF(to);
  const uint digit = get_local_id(0);
  if (digit == 0) ticket = atomic_inc(&ledger->tickets[pass]);
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint tile = ticket;
  if (tile == 0) {
    const uint own = digit < DIGITS ? ledger->totals[pass][digit] : 0;
    uint total;
    const uint before = scan_counts(own, 0, room.sums, &total);
    if (digit < DIGITS) shifts[digit] = before;
  }

  const uint first = tile * TILE;
  const uint in_tile = min(count - first, (uint)TILE);
  Key codes[EACH];
  uint ranks[EACH];
  load_codes(codes, from, first, in_tile, from_order);
  rank_codes(codes, ranks, pass, &room, starts);

  volatile global uint* posts = ledger->posts + digit;
  const uint fresh = pass % 2 == 0 ? FRESH_BIT : 0;
  if (digit < DIGITS && tile != 0)
    posts[tile * DIGITS] = fresh | (starts[digit + 1] - starts[digit]);
  FOR_EACH(k) room.codes[ranks[k]] = codes[k];
  if (digit < DIGITS) {
    const uint place = tile == 0 ? shifts[digit] : look_back(posts, tile, fresh);
    shifts[digit] = place - starts[digit];
    posts[tile * DIGITS] = fresh | (SETTLED + shifts[digit] + starts[digit + 1]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  store_tile(from, to, first, in_tile, ranks, pass, to_order, &room, shifts);
}
