// Dequantises to numbers of the type TYPE, which lie `stride` apart along a row. The walk is over
// the blocks. With indices they pick its rows, as in a gather: a bad one gives zeros, and sets
// status[1]. If HAS_PACKS, each eight numbers are aligned neighbours.
#define WEIGHTS_WIDTH 8

#include <weft/common/vectors.cl>
#include <weft/common/work_group.cl>
#include <weft/ops/common/indices.cl>
#include <weft/ops/common/quantized/vectors.cl>

#define EXPANSION_PARAMETERS                                                              \
  WEFT_WALK_PARAMETERS, WEFT_INDEXING_PARAMETERS(uchar, WEFT_STORED(TYPE)), ulong stride, \
      global uint *status

typedef WEFT_STORED(TYPE) Stored;

WEFT_INLINE void store_eight(global Stored* to, ulong stride, float8 weights) {
#if !HAS_PACKS
  Stored numbers[8];
  vstore8(WEFT_NARROW(TYPE, 8, weights), 0, numbers);
#pragma unroll
  for (uint i = 0; i < 8; ++i) to[i * stride] = numbers[i];
#elif WEFT_BYTES(TYPE) == 2
  WEFT_STORE_PACK(TYPE, to, weights);
#else
  WEFT_STORE_PACK(TYPE, to, weights.lo);
  WEFT_STORE_PACK(TYPE, to + 4, weights.hi);
#endif
}

// `count` weights from `first` on. A block that is null has only zeros.
WEFT_INLINE void expand(Block block, global Stored* to, ulong stride, uint first, uint count) {
  if (HAS_PACKS) stride = 1;
  for (uint k = first; k < first + count; k += 8)
    store_eight(to + k * stride, stride, block ? weights_at(block, k, 0) : 0);
}

// The same for the walk's block of that number.
#define EXPAND(number, first, count)                                        \
  const WeftBlock place = weft_block(number, 1, 1, WEFT_WALK);              \
  const ulong row = indices ? WEFT_INDEX_AT(place.indices) : 0;             \
  const bool is_bad = indices && row >= table_rows;                         \
  expand(is_bad ? 0 : from + from_offset + row * index_stride + place.from, \
         to + to_offset + place.to, stride, first, count);                  \
  if (is_bad && status) atomic_or(status + 1, 1)

// Each work-item owns eight weights.
kernel void expand_eights(EXPANSION_PARAMETERS, ulong blocks) {
  const ulong first = 8 * (ulong)weft_item_number();
  if (first / BLOCK_WEIGHTS >= blocks) return;
  EXPAND(first / BLOCK_WEIGHTS, first % BLOCK_WEIGHTS, 8);
}

// For CPUs.
kernel void expand_blocks(EXPANSION_PARAMETERS, WEFT_SHARE_PARAMETERS) {
  WEFT_ONE_WIDE();
  WEFT_FOR_SHARE(number) {
    EXPAND(number, 0, BLOCK_WEIGHTS);
  }
}
