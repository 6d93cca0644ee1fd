// Each work-item owns `share` numbers, and makes eight blocks at a time in the CPU's vectors.
#define WIDTH 8

#include <weft/common/work_group.cl>

#include "draws.cl"

kernel void random_shares(DRAW_PARAMETERS, ulong share) {
  WEFT_ONE_WIDE();
  const bool is_packed = rank <= 1 && to_strides.s0 == 1;
  const ulong end = min((get_global_id(0) + 1) * share, count);
  for (ulong first = get_global_id(0) * share; first < end; first += WIDTH * DRAWS) {
    Draw draws[DRAWS];
    draw(draws, first_block + first / DRAWS + (ulong8)(0, 1, 2, 3, 4, 5, 6, 7), seed, STREAM, low,
         range);
    Stored numbers[DRAWS][WIDTH];
#pragma unroll
    for (uint i = 0; i < DRAWS; ++i) vstore8(draws[i], 0, numbers[i]);
    if (is_packed && first + WIDTH * DRAWS <= end) {
#pragma unroll
      for (uint i = 0; i < WIDTH * DRAWS; ++i)
        out[out_offset + first + i] = numbers[i % DRAWS][i / DRAWS];
    } else {
      for (uint i = 0; i < WIDTH * DRAWS && first + i < end; ++i)
        out[PLACE_OF(first + i)] = numbers[i % DRAWS][i / DRAWS];
    }
  }
}
