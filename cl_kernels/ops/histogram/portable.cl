// A histogram with private bins. Each group counts its pieces in local memory, and adds what it
// found to the output at its end. A work-item takes 16 bytes of a piece at a time.
#include "pieces.cl"

#define PACK WEFT_PACK(TYPE)
#define LOADS 4

// What one work-item counts into.
typedef struct {
  Bins bins;
  Counts counts;
  local uint* counters;
  // In a window, bin `first_bin + i` has its counter at `i * copies`.
  uint first_bin, slots, copies;
  // Equal bins in a row are added at once.
  uint last_bin, repeats;
} Tally;

// A slot of the cache belongs to the first bin that asks for it. Others go to global memory.
WEFT_INLINE void add_to_cache(const Tally* tally, uint bin, uint amount) {
  if (bin == NO_BIN) return;
  const uint slot = mul_hi(bin * 0x9e3779b9u, tally->slots);
  const uint owner = atomic_cmpxchg(tally->counters + tally->slots + slot, NO_BIN, bin);
  if (owner == NO_BIN || owner == bin)
    atomic_add(tally->counters + slot, amount);
  else
    add_to_bin(tally->counts, bin, amount);
}

WEFT_INLINE void add_repeats(const Tally* tally, bool is_cached) {
  const uint slot = tally->last_bin - tally->first_bin;
  if (is_cached)
    add_to_cache(tally, tally->last_bin, tally->repeats);
  else if (slot < tally->slots)
    atomic_add(tally->counters + slot * tally->copies, tally->repeats);
}

WEFT_INLINE void count_byte(const Tally* tally, uint byte) {
  atomic_inc(tally->counters + byte * tally->copies);
}

WEFT_INLINE void count_value(Tally* tally, Stored value, bool is_cached) {
#if COUNTS_BYTES
  count_byte(tally, (uchar)value);
#else
  const uint bin = bin_of(value, tally->bins);
  if (bin != tally->last_bin) {
    add_repeats(tally, is_cached);
    tally->last_bin = bin;
    tally->repeats = 0;
  }
  ++tally->repeats;
#endif
}

WEFT_INLINE void count_pack(Tally* tally, uint4 bits, bool is_cached) {
#if COUNTS_BYTES
  // Shifts of whole words: through the union, counting takes half as long again on NVIDIA's GPUs.
  const uint words[4] = {bits.s0, bits.s1, bits.s2, bits.s3};
#pragma unroll
  for (uint i = 0; i < PACK; ++i) count_byte(tally, words[i / 4] >> i % 4 * 8 & 255);
#else
  const union {
    uint4 bits;
    Stored values[PACK];
  } pack = {bits};
#pragma unroll
  for (uint i = 0; i < PACK; ++i) count_value(tally, pack.values[i], is_cached);
#endif
}

WEFT_INLINE void count_piece(Tally* tally, Piece piece, ulong stride, bool is_cached) {
  const uint item = get_local_id(0), items = get_local_size(0);
  const uint before_packs = -(size_t)piece.values % 16 / sizeof(Stored);
  const uint head = stride == 1 ? min(before_packs, piece.length) : piece.length;
  const uint pack_count = (piece.length - head) / PACK;
  global const uint4* packs = (global const uint4*)(piece.values + head);

  uint i = item;
  for (; i + (LOADS - 1) * items < pack_count; i += LOADS * items) {
    uint4 loaded[LOADS];
#pragma unroll
    for (uint k = 0; k < LOADS; ++k) loaded[k] = packs[i + k * items];
#pragma unroll
    for (uint k = 0; k < LOADS; ++k) count_pack(tally, loaded[k], is_cached);
  }
  for (; i < pack_count; i += items) count_pack(tally, packs[i], is_cached);
  // What lies before the packs and after them.
  for (i = item; i < piece.length - pack_count * PACK; i += items)
    count_value(tally, piece.values[(i < head ? i : i + pack_count * PACK) * stride], is_cached);
}

WEFT_INLINE void count_pieces(Tally* tally, Pieces pieces, bool is_cached) {
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_OWN_PIECES(number, pieces) {
    count_piece(tally, piece_at(pieces, number), pieces.stride, is_cached);
  }
  add_repeats(tally, is_cached);
  barrier(CLK_LOCAL_MEM_FENCE);
}

// The grid's second dimension picks a window of `slots` bins, and the group ignores other bins.
// Each has `copies` counters, a power of two. With as many as there are banks, work-items never
// meet in one, whatever the values.
kernel void count_in_windows(COUNTING_PARAMETERS, local uint* counters, uint slots, uint copies) {
  const uint item = get_local_id(0), items = get_local_size(0);
  const Pieces pieces = PIECES;
  Tally tally = {BINS,   COUNTS, counters + (item & (copies - 1)), get_group_id(1) * slots, slots,
                 copies, NO_BIN};
  for (uint i = item; i < slots * copies; i += items) counters[i] = 0;
  count_pieces(&tally, pieces, false);

  for (uint slot = item; slot < slots; slot += items) {
    uint sum = 0;
    for (uint i = 0; i < copies; ++i) sum += counters[slot * copies + ((i + item) & (copies - 1))];
    add_to_bin(tally.counts, COUNTS_BYTES ? bin_of(slot, tally.bins) : tally.first_bin + slot, sum);
  }
}

// For more bins than a few windows cover. Local memory is a cache, which the most frequent bins are
// the likeliest to get into: `slots` counters, and then the bin that owns each.
kernel void count_through_cache(COUNTING_PARAMETERS, local uint* counters, uint slots) {
  const Pieces pieces = PIECES;
  Tally tally = {BINS, COUNTS, counters, 0, slots, 1, NO_BIN};
  for (uint slot = get_local_id(0); slot < slots; slot += get_local_size(0)) {
    counters[slot] = 0;
    counters[slots + slot] = NO_BIN;
  }
  count_pieces(&tally, pieces, true);

  for (uint slot = get_local_id(0); slot < slots; slot += get_local_size(0))
    add_to_bin(tally.counts, counters[slots + slot], counters[slot]);
}
