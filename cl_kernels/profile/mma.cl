// The rate of mma.sync, for TYPE: f16, bf16, tf32 or, with IS_F64, f64. Each round, a warp adds a
// product of ones to each of CHAINS independent tiles, of which tile c starts at c. A work-item
// gives the sum of its part of them. `one` is four bytes of ones, or the upper four of one f64.
#include <weft/ptx/mma.cl>

kernel void products(global uint* totals, uint one, uint rounds) {
#if IS_F64
  const double ones[2] = {as_double((ulong)one << 32), as_double((ulong)one << 32)};
  double sums[4 * CHAINS];
#define ADD_PRODUCT(tile) ptx_mma_f64(tile, ones, ones[0])
#else
  const uint ones[4] = {one, one, one, one};
  float sums[4 * CHAINS];
#define ADD_PRODUCT(tile) PTX_MMA(TYPE, tile, ones, ones)
#endif
#pragma unroll
  for (uint i = 0; i < 4 * CHAINS; ++i) sums[i] = i / 4;
#pragma unroll 2
  for (uint round = 0; round < rounds; ++round) {
#pragma unroll
    for (uint c = 0; c < CHAINS; ++c) ADD_PRODUCT(sums + 4 * c);
  }
  uint total = 0;
#pragma unroll
  for (uint i = 0; i < 4 * CHAINS; ++i) total += (uint)sums[i];
  totals[get_global_id(0)] = total;
}
