// Scan in one pass, by decoupled look-back. Each group owns the tile of its ticket, so it waits
// only for groups that have started.
//
// A tile posts its total at once, and gathers its carry on three levels: 32 tiles are a batch, and
// 32 batches a block. Its first warp takes the totals of the earlier tiles in its batch. Its second
// takes those of the earlier batches in its block, and the prefix before the block. The last tile
// of each posts those. Every carry has one fixed tree, so timing never changes how a sum is
// rounded.
#include <weft/ops/scan/tile.cl>
#include <weft/ptx/mailbox.cl>

#define BATCH PTX_WARP
// Between polls, which would otherwise crowd out the very posts that they wait for.
#define PAUSE_NS 400
#define WORDS WEFT_CEIL_DIV(sizeof(T), 4)

// Each word holds 32 bits of a value under a mark. The host zeroes them.
typedef struct {
  ulong words[WORDS];
} Slot;

typedef union {
  T whole;
  uint parts[WORDS];
} OpenValue;

static inline void post(global Slot* slot, T value) {
  const OpenValue open = {value};
#pragma unroll
  for (uint i = 0; i < WORDS; ++i) ptx_post(slot->words + i, upsample(1u, open.parts[i]));
}

// Whether the whole value has been posted.
static inline bool poll(global const Slot* slot, T* value) {
  OpenValue open;
  uint is_posted = 1;
#pragma unroll
  for (uint i = 0; i < WORDS; ++i) {
    const ulong word = ptx_poll(slot->words + i);
    open.parts[i] = (uint)word;
    is_posted &= (uint)(word >> 32);
  }
  *value = open.whole;
  return is_posted;
}

// The warp waits until each lane that watches a slot has its value. The others get the identity.
static inline T await(global const Slot* slot, bool watches) {
  T value = identity();
  while (ptx_ballot(watches && !poll(slot, &value)) != 0) ptx_sleep(PAUSE_NS);
  return value;
}

static inline T value_of_lane(T value, uint lane) {
  WEFT_SHUFFLE(T, value, ptx_shuffle_from, value, lane);
  return value;
}

// All the tiles of the batch before this one. Lane i watches the batch's tile i.
static inline T before_tile(global Slot* tiles, uint tile, T total) {
  const uint lane = get_local_id(0) % PTX_WARP;
  const uint place = tile % BATCH;
  if (lane == 0) post(tiles + tile, total);
  const T value = await(tiles + (tile - place + lane), lane < place);
  return value_of_lane(scan_group_in_warp(value), place);
}

// All the batches of the block before this one, and in `prefix` all the earlier blocks. A batch's
// slot has its total, or if it ends a block, the prefix through that. Lane 0 watches that one.
static inline T before_batch(global const Slot* batches, uint batch, T* prefix) {
  const uint lane = get_local_id(0) % PTX_WARP;
  const uint place = batch % BATCH;
  const uint slot = batch - place + lane;
  const T value = await(batches + slot - 1, lane <= place && slot > 0);
  *prefix = value_of_lane(value, 0);
  return value_of_lane(scan_group_in_warp(lane == 0 ? identity() : value), place);
}

// `board` holds the tickets' counter, and from `first_slot` on, for each row, a slot for each of
// its tiles and then for each of its batches.
kernel void scan_chained(TILE_PARAMETERS, global Slot* board, uint first_slot) {
  local uint ticket;
  local T earlier_tiles;
  local T earlier_batches;
  local T earlier_blocks;
  const uint item = get_local_id(0);
  if (item == 0) ticket = atomic_inc((global uint*)board);
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint row = ticket / tiles;
  const uint number = ticket % tiles;
  const Stretch stretch = STRETCH_OF(row, (ulong)number * TILE_ELEMENTS, TILE_ELEMENTS);
  load_tile(tile, &stretch);

  T total;
  const T before = scan_group(total_of_run(tile), identity(), room, &total);
  global Slot* slots = board + first_slot + (ulong)row * (tiles + tiles / BATCH);
  global Slot* batches = slots + tiles;
  const uint batch = number / BATCH;
  const bool ends_batch = number % BATCH == BATCH - 1;
  const bool ends_block = ends_batch && batch % BATCH == BATCH - 1;
  if (item < PTX_WARP) {
    const T found = before_tile(slots, number, total);
    if (item == 0) earlier_tiles = found;
    if (item == 0 && ends_batch && !ends_block) post(batches + batch, combine(found, total));
  } else if (item < 2 * PTX_WARP) {
    T prefix;
    const T found = before_batch(batches, batch, &prefix);
    if (item == PTX_WARP) {
      earlier_batches = found;
      earlier_blocks = prefix;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const T within_block = combine(earlier_batches, earlier_tiles);
  if (item == 0 && ends_block)
    post(batches + batch, combine(earlier_blocks, combine(within_block, total)));
  scan_run(tile, combine(earlier_blocks, combine(within_block, before)), is_exclusive);
  store_tile(tile, &stretch);
}
