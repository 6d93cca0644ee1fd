// How a stage of <weft/ops/common/matrix/main_loop.cl> lies in local memory, and which of its packs
// a work-item copies. Sizes count numbers of 16 bits, of which one in TF32 takes two.
//
// An operand lies there as in global memory: K-major, with a row for each m or n, or else with a
// row for each k.
//
// Defines: TILE_M, TILE_N, TILE_K, WARP_M, WARP_N, STAGES, A_IS_K_MAJOR and B_IS_K_MAJOR.
#pragma once

#include <weft/ops/common/matrix/panel.cl>

#define WARPS_ACROSS (TILE_N / WARP_N)
#define WARPS (TILE_M / WARP_M * WARPS_ACROSS)
#define GROUP_SIZE (WARPS * WEFT_MATRIX_LANES)

#define K_TILE_SIZE(is_k_major, width) \
  ((is_k_major) ? WEFT_PANEL_SIZE(width, TILE_K) : WEFT_PANEL_SIZE(TILE_K, width))
#define A_SIZE K_TILE_SIZE(A_IS_K_MAJOR, TILE_M)
#define STAGE_SIZE (A_SIZE + K_TILE_SIZE(B_IS_K_MAJOR, TILE_N))

// One operand's part of a stage. The compiler folds these away.
typedef struct {
  bool is_k_major;
  uint start;
  WeftPanel panel;
} KTile;

WEFT_INLINE KTile make_k_tile(bool is_k_major, uint width, uint start) {
  const KTile k_tile = {
      is_k_major, start, {is_k_major ? width : TILE_K, is_k_major ? TILE_K : width}};
  return k_tile;
}

#define A_K_TILE make_k_tile(A_IS_K_MAJOR, TILE_M, 0)
#define B_K_TILE make_k_tile(B_IS_K_MAJOR, TILE_N, A_SIZE)

// Of the number at `x` along m or n.
WEFT_INLINE WeftCell cell_in(KTile k_tile, uint x, uint k) {
  return k_tile.is_k_major ? weft_cell(x, k) : weft_cell(k, x);
}

// A work-item copies the same pack of several rows, this far apart.
WEFT_INLINE uint row_spacing(KTile k_tile) {
  return GROUP_SIZE * WEFT_PACK_NUMBERS / k_tile.panel.columns;
}

#define MOST_COPIES(width) WEFT_CEIL_DIV(TILE_K*(width), WEFT_PACK_NUMBERS* GROUP_SIZE)

WEFT_INLINE WeftCell first_pack(KTile k_tile) {
  const uint number = (uint)get_local_id(0) * WEFT_PACK_NUMBERS;
  return weft_cell(number / k_tile.panel.columns, number % k_tile.panel.columns);
}

WEFT_INLINE bool has_copy(KTile k_tile, uint copy) {
  const uint row = copy * row_spacing(k_tile);
  return row + row_spacing(k_tile) <= k_tile.panel.rows ||
         row + first_pack(k_tile).row < k_tile.panel.rows;
}

WEFT_INLINE local ushort* copy_target(KTile k_tile, local ushort* stage, uint copy) {
  return weft_panel_pack(stage + k_tile.start, k_tile.panel, first_pack(k_tile),
                         weft_cell(copy * row_spacing(k_tile), 0));
}

WEFT_INLINE void finish_k_tile(KTile k_tile, const uint4* held, uint copies, local ushort* stage) {
  WEFT_EACH(copy, copies) {
    if (has_copy(k_tile, copy)) weft_finish_copy(held + copy, copy_target(k_tile, stage, copy));
  }
}
