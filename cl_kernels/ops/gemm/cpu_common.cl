// What the kernels for CPUs have in common. A group is one work-item, and so one core. VECTOR_WIDTH
// is the number of sums in a vector register.
#pragma once

#include "product.cl"

typedef WEFT_VECTOR(OPERAND, VECTOR_WIDTH) Vector;
#define LOAD_VECTOR(from) WEFT_JOIN(vload, VECTOR_WIDTH)(0, from)
#define STORE_VECTOR(value, to) WEFT_JOIN(vstore, VECTOR_WIDTH)(value, 0, to)

// Where the share of group `index` starts, when the groups along `dimension` divide `size` evenly
// in whole tiles.
WEFT_INLINE long share_start(long size, int tile, uint dimension, size_t index) {
  const long tiles = WEFT_CEIL_DIV(size, tile);
  return min(size, tiles * (long)index / (long)get_num_groups(dimension) * tile);
}
