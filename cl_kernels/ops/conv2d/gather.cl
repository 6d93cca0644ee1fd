// Where the kernels for matrix units find patches and weights.
//
// A stage has a row for each of TILE_PIXELS pixels and then for each of TILE_FILTERS filters, which
// holds TILE_DEPTH of k. It is copied in packs of eight channels, with zeros for the padding. A
// work-item always copies the same pack of a few rows, so it works out one tap for each stage. Each
// filter's weights are one aligned run, and packs are counted in 32 bits.
#pragma once

#include "convolution.cl"

#define PACK 8
#define ROW_PACKS (TILE_DEPTH / PACK)
#define ROWS_AT_ONCE (GROUP_SIZE / ROW_PACKS)
#define PIXEL_COPIES WEFT_CEIL_DIV(TILE_PIXELS, ROWS_AT_ONCE)
#define FILTER_COPIES WEFT_CEIL_DIV(TILE_FILTERS, ROWS_AT_ONCE)

typedef struct {
  const global float4 *input, *weights;  // As packs.
  Origin origins[PIXEL_COPIES];
  uint filters[FILTER_COPIES];  // Their first packs.
  uint rows_present;            // How many filters there are from the work-item's first on.
  uint row, k;
} Gatherer;

WEFT_INLINE void start_gathering(Gatherer* gatherer, const Convolution* conv, Tile tile,
                                 const global Stored* input, const global Stored* weights,
                                 ulong filter_stride) {
  const uint item = get_local_id(0);
  gatherer->input = (const global float4*)input;
  gatherer->weights = (const global float4*)weights;
  gatherer->row = item / ROW_PACKS;
  gatherer->rows_present = sub_sat(conv->filters.value, tile.filter + gatherer->row);
  gatherer->k = item % ROW_PACKS * PACK;
#pragma unroll
  for (uint i = 0; i < PIXEL_COPIES; ++i) {
    const uint pixel = tile.pixel + gatherer->row + i * ROWS_AT_ONCE;
    gatherer->origins[i] = origin_of(conv, tile.group, pixel);
  }
#pragma unroll
  for (uint i = 0; i < FILTER_COPIES; ++i) {
    const uint filter = tile.filter + gatherer->row + i * ROWS_AT_ONCE;
    gatherer->filters[i] = filter_number(conv, tile.group, filter) * (uint)(filter_stride / PACK);
  }
}

// The source of one copy. If it does not exist, in the padding or past the depth, it counts as
// zeros.
typedef struct {
  const global float4* from;
  bool exists;
} Pack;

WEFT_INLINE Pack patch_pack(const Gatherer* gatherer, const Convolution* conv, Tap tap, uint copy) {
  const Origin origin = gatherer->origins[copy];
  const Pack pack = {gatherer->input + ((uint)(origin.index >> 3) + (uint)(tap.index >> 3)),
                     meets_image(conv, origin, tap)};
  return pack;
}

// Filters past the last are not read: every group would queue for the same line of the cache.
WEFT_INLINE Pack filter_pack(const Gatherer* gatherer, const Convolution* conv, uint copy) {
  const Pack pack = {gatherer->weights + (gatherer->filters[copy] + gatherer->k / PACK),
                     gatherer->k < conv->depth && copy * ROWS_AT_ONCE < gatherer->rows_present};
  return pack;
}
