// The boolean mask and the bias. Together they give each score an *addend*, which is MASKED for a
// key that either hides.
//
// mask_summary.cl has noted for each tile whether the mask shows any key in it, and whether it
// hides any. So a kernel skips some tiles whole, and reads the mask only for those that are mixed.
#pragma once

#include "task.cl"

#define SHOWS_KEYS 1
#define HIDES_KEYS 2

// A task's way along its keys.
typedef struct {
  const global uchar* summary;
  uint tile_keys, end_key;
} KeyTiles;

WEFT_INLINE KeyTiles key_tiles_of(const Job* job, const Task* task, uint tile_keys) {
  const TensorStrides strides = job->mask_summary.strides;
  const KeyTiles tiles = {
      (const global uchar*)job->mask_summary.first +
          (task->batch * strides.batch + task->first_head / job->sizes.bundle * strides.head +
           task->first_row / job->sizes.tile_rows * strides.row),
      tile_keys, task->end_key};
  return tiles;
}

// A window may start anywhere, and then a tile lies across two of the summary's.
WEFT_INLINE uint summary_at(const KeyTiles* tiles, uint key) {
  const uint last = sub_sat(min(key + tiles->tile_keys, tiles->end_key), 1u);
  return tiles->summary[min(key, last) / tiles->tile_keys] |
         tiles->summary[last / tiles->tile_keys];
}

// The start of the first tile from `key` on that the mask does not hide whole. If there is none, it
// is `end_key` or more. PoCL 3.1 aborts on such a loop with two exits, so it has one.
WEFT_INLINE uint skip_hidden_tiles(const KeyTiles* tiles, uint key) {
  while (HAS_MASK && (key < tiles->end_key) & !(summary_at(tiles, key) & SHOWS_KEYS))
    key += tiles->tile_keys;
  return key;
}

WEFT_INLINE uint next_tile(const KeyTiles* tiles, uint key) {
  return skip_hidden_tiles(tiles, key + tiles->tile_keys);
}

WEFT_INLINE bool has_addends(const KeyTiles* tiles, uint key) {
  if (!(HAS_MASK || HAS_BIAS) || key >= tiles->end_key) return false;
  return HAS_BIAS || summary_at(tiles, key) & HIDES_KEYS;
}

typedef struct {
  const global uchar* mask;
  const global StoredBias* bias;
} AddendRow;

WEFT_INLINE AddendRow addend_row(const Job* job, const Task* task, uint row) {
  row = live_row(task, row);
  const AddendRow found = {
      (const global uchar*)job->mask.first + row_offset(job, &job->mask, task, row),
      (const global StoredBias*)job->bias.first + row_offset(job, &job->bias, task, row)};
  return found;
}

// The task's last key stands in for any beyond it.
WEFT_INLINE float addend_at(const Job* job, const Task* task, AddendRow row, uint key) {
  key = min(key, task->end_key - 1);
  const float bias = HAS_BIAS ? WEFT_LOAD(BIAS_TYPE, row.bias + key * job->bias.strides.column) : 0;
  return HAS_MASK && row.mask[key * job->mask.strides.column] == 0 ? MASKED : bias;
}

// Whether a row's addends from `key` on are aligned pairs of neighbours.
WEFT_INLINE bool has_addend_pairs(const Job* job, AddendRow row, uint key) {
  if (HAS_MASK && (job->mask.strides.column != 1 || (size_t)(row.mask + key) % 2 != 0))
    return false;
  const size_t pair_bytes = 2 * sizeof(StoredBias);
  return !HAS_BIAS || (job->bias.strides.column == 1 && (size_t)(row.bias + key) % pair_bytes == 0);
}

WEFT_INLINE float2 addend_pair_at(AddendRow row, size_t key) {
#if !HAS_BIAS
  float2 addends = 0;
#elif WEFT_BYTES(BIAS_TYPE) == 2
  float2 addends = WEFT_WIDEN(BIAS_TYPE, 2, as_ushort2(*(const global uint*)(row.bias + key)));
#else
  float2 addends = *(const global float2*)(row.bias + key);
#endif
#if HAS_MASK
  const uchar2 shown = as_uchar2(*(const global ushort*)(row.mask + key));
  addends = (float2)(shown.x ? addends.x : MASKED, shown.y ? addends.y : MASKED);
#endif
  return addends;
}

// A score from q . k and its addend, or a vector of them. A hidden key's product may be NaN.
#define WITH_ADDEND(job, product, addend) \
  ((addend) == MASKED ? (addend) : HAS_BIAS ? (product) * (job)->bias_scale + (addend) : (product))
