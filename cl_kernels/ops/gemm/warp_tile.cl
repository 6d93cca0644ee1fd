// A warp's part of the group's tile (tile.cl) when tensor cores multiply the k-tiles of k_tile.cl:
// in f64, or in f32 rounded to TF32. It has 8 * ITEM_M rows and 4 * ITEM_N columns.
//
// Which row, column or k a lane stands for in an instruction is free, if all operands agree. So the
// lanes of quad q take pack q of every 8 packs in a line, and each entry of that pack goes to
// another instruction. A lane then has blocks of PACK x 2 * PACK neighbouring entries of C. A
// quad's lanes read every other line, which with a pack of padding puts them in different memory
// banks.
#pragma once

#include <weft/ptx/mma.cl>
#include <weft/ptx/shuffle.cl>

#include "k_tile.cl"

#define PACK WEFT_PACK(OPERAND)
#define WARPS_ACROSS (ITEMS_ACROSS / 4)

// A lane's lines in one instruction, whose k is four times that.
#define LANE_LINES (PACK / 2)
#define SLICES (TILE_K / (4 * LANE_LINES))

// If C's rows are not vectors, neighbouring lanes take neighbouring columns instead, so that their
// single stores fill a sector together.
#define BLOCK_COLUMNS (C_VECTORS ? 2 * PACK : 1)

typedef struct {
  Accumulator a[LANE_LINES][ITEM_M], b[LANE_LINES][ITEM_N / 2];
} Slice;

WEFT_INLINE Corner warp_corner(void) {
  const uint warp = get_local_id(0) / PTX_WARP;
  const Corner corner = {warp / WARPS_ACROSS * 8 * ITEM_M, warp % WARPS_ACROSS * 4 * ITEM_N};
  return corner;
}

WEFT_INLINE void load_packs(Accumulator* to, const local Accumulator* from, uint count) {
#pragma unroll
  for (uint i = 0; i < count; i += PACK)
    WEFT_JOIN(vstore, PACK)(*(const local WEFT_VECTOR(OPERAND, PACK)*)(from + 8 * i), 0, to + i);
}

WEFT_INLINE void load_slice(Slice* slice, const local Accumulator* stage, uint index) {
  const uint lane = get_local_id(0) % PTX_WARP, x = lane / 4 * PACK, k = lane % 4 * 2;
  const Corner warp = warp_corner();
  const local Accumulator* a = stage + (k * A_PITCH + warp.row + x);
  const uint column = warp.column + (C_VECTORS ? x : lane / 8 + lane / 4 % 2 * 4);
  const local Accumulator* b = stage + A_K_TILE_SIZE + (k * B_PITCH + column);
#pragma unroll
  for (uint i = 0; i < LANE_LINES; ++i) {
    const uint count = index * LANE_LINES + i, line = count / 2 * 8 + count % 2;
    load_packs(slice->a[i], a + line * A_PITCH, ITEM_M);
#if C_VECTORS
    load_packs(slice->b[i], b + line * B_PITCH, ITEM_N / 2);
#else
#pragma unroll
    for (uint j = 0; j < ITEM_N / 2; ++j) slice->b[i][j] = b[line * B_PITCH + 8 * j];
#endif
  }
}

// Rows i and i + 1 of the lane's, by its entry j of B.
WEFT_INLINE void multiply_pair(Accumulator sums[4], const Slice* slice, uint i, uint j) {
#if PACK == 2
  ptx_mma_f64(sums, slice->a[0] + i, slice->b[0][j]);
#else
  uint a[4], b[2];
#pragma unroll
  for (uint p = 0; p < 4; ++p) a[p] = ptx_round_to_tf32(as_uint(slice->a[p / 2][i + p % 2]));
#pragma unroll
  for (uint p = 0; p < 2; ++p) b[p] = ptx_round_to_tf32(as_uint(slice->b[p][j]));
  ptx_mma_tf32(sums, a, b);
#endif
}

WEFT_INLINE void multiply_slice(Accumulator accumulators[ITEM_M][ITEM_N], const Slice* slice) {
#pragma unroll
  for (uint i = 0; i < ITEM_M; i += 2) {
#pragma unroll
    for (uint j = 0; j < ITEM_N / 2; ++j) {
      const uint run = C_VECTORS ? PACK : 1, column = j / run * 2 * run + j % run;
      Accumulator sums[4];
#pragma unroll
      for (uint p = 0; p < 4; ++p) sums[p] = accumulators[i + p / 2][column + p % 2 * run];
      multiply_pair(sums, slice, i, j);
#pragma unroll
      for (uint p = 0; p < 4; ++p) accumulators[i + p / 2][column + p % 2 * run] = sums[p];
    }
  }
}

WEFT_INLINE Blocks item_blocks(void) {
  const uint lane = get_local_id(0) % PTX_WARP;
  const Corner warp = warp_corner();
  const Blocks blocks = {{warp.row + lane / 4 * PACK, warp.column + lane % 4 * BLOCK_COLUMNS},
                         {PACK, BLOCK_COLUMNS},
                         {8 * PACK, 4 * BLOCK_COLUMNS}};
  return blocks;
}
