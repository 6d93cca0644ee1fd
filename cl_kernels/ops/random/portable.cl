// Each work-item owns one block. IS_ALIGNED is true if the output is packed, and starts at a
// multiple of a block's numbers.
#define WIDTH

#include "draws.cl"

typedef WEFT_JOIN(WEFT_STORED(TYPE), DRAWS) Draws;

kernel void random_blocks(DRAW_PARAMETERS) {
  const ulong block = weft_item_number(), first = block * DRAWS;
  if (first >= count) return;
  Stored draws[DRAWS];
  draw(draws, first_block + block, seed, STREAM, low, range);
  if (IS_ALIGNED && first + DRAWS <= count) {
    *(global Draws*)(out + out_offset + first) = WEFT_JOIN(vload, DRAWS)(0, draws);
    return;
  }
#pragma unroll
  for (uint i = 0; i < DRAWS; ++i) {
    if (first + i < count) out[PLACE_OF(first + i)] = draws[i];
  }
}
