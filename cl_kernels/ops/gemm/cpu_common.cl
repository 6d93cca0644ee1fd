// What the kernels for CPUs have in common. A group is one work-item, and so one core. LANES is the
// number of sums in a vector register.
#pragma once

#include "product.cl"

typedef WEFT_VECTOR(OPERAND, LANES) Vector;
#define LOAD_OPERANDS(from) WEFT_LOAD_VECTOR(OPERAND, LANES, from)
#define LOAD_VECTOR(from) WEFT_JOIN(vload, LANES)(0, from)
#define STORE_VECTOR(value, to) WEFT_JOIN(vstore, LANES)(value, 0, to)

// Where the share of group `index` starts, when the groups along `dimension` divide `size` evenly
// in whole tiles.
WEFT_INLINE long share_start(long size, int tile, uint dimension, size_t index) {
  const long tiles = WEFT_CEIL_DIV(size, tile);
  return min(size, tiles * (long)index / (long)get_num_groups(dimension) * tile);
}
