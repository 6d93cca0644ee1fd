// Convolution in f16 or bf16 on any matrix unit, as an implicit GEMM of patches by filters.
//
// A group owns TILE_PIXELS x TILE_FILTERS sums, and each of its warps WARP_PIXELS x WARP_FILTERS of
// them (strip.cl). It runs <weft/ops/common/matrix/main_loop.cl> on the stages of gather.cl.

#define TILE_M TILE_PIXELS
#define TILE_N TILE_FILTERS
#define TILE_K TILE_DEPTH
#define WARP_M WARP_PIXELS
#define WARP_N WARP_FILTERS
#define A_IS_K_MAJOR true
#define B_IS_K_MAJOR true
#define OPERAND_TYPE TYPE

#include <weft/ops/common/matrix/stage.cl>

#include "bundles.cl"
#include "gather.cl"

typedef struct {
  const Convolution* conv;
  Gatherer gatherer;
  uint4 patches[PIXEL_COPIES], weights[FILTER_COPIES];
} Copier;

WEFT_INLINE void start_pack(uint4* held, KTile k_tile, local ushort* stage, uint copy, Pack pack) {
  if (has_copy(k_tile, copy))
    weft_start_copy(held + copy, copy_target(k_tile, stage, copy), pack.from, pack.exists ? 16 : 0);
}

WEFT_INLINE void start_stage(Copier* copier, local ushort* stage) {
  Gatherer* gatherer = &copier->gatherer;
  const Tap tap = tap_of(copier->conv, gatherer->k);
  WEFT_EACH(i, PIXEL_COPIES)
  start_pack(copier->patches, A_K_TILE, stage, i, patch_pack(gatherer, copier->conv, tap, i));
  WEFT_EACH(i, FILTER_COPIES)
  start_pack(copier->weights, B_K_TILE, stage, i, filter_pack(gatherer, copier->conv, i));
  gatherer->k += TILE_DEPTH;
}

WEFT_INLINE void finish_stage(const Copier* copier, local ushort* stage) {
  finish_k_tile(A_K_TILE, copier->patches, PIXEL_COPIES, stage);
  finish_k_tile(B_K_TILE, copier->weights, FILTER_COPIES, stage);
}

#include <weft/ops/common/matrix/main_loop.cl>

kernel WEFT_MATRIX_KERNEL(WARPS) void conv_mma(TENSOR_PARAMETERS) {
  local ushort stages[STAGES * STAGE_SIZE] __attribute__((aligned(128)));
  START_CONVOLUTION();
  const Tile tile = tile_at(grid, get_group_id(0), TILE_PIXELS, TILE_FILTERS);
  Copier copier;
  copier.conv = &conv;
  start_gathering(&copier.gatherer, &conv, tile, input, weights + weights_offset, filter_stride);
  fill_stages(&copier, stages);

  float sums[STRIPS][STRIP_SUMS] = {{0}};
  multiply_k_tiles(sums, &copier, stages, WEFT_CEIL_DIV(conv.depth, TILE_DEPTH));

  const WeftCell corner = warp_corner();
  Tile strip = {tile.pixel + corner.row, tile.filter + corner.column, tile.group};
  if (JOINS_PAIRS) barrier(CLK_LOCAL_MEM_FENCE);
  local uchar* own_memory = (local uchar*)stages + weft_matrix_warp() * STRIP_BYTES;
  const Terms terms = TERMS;
  WEFT_EACH(i, STRIPS) {
    add_bias(sums[i], &conv, bias, strip);
    add_residual(sums[i], &conv, residual, strip);
    mend_leaks(sums[i], &conv, &terms, strip);
    store_strip(sums[i], &conv, &epilogue, output, strip, own_memory);
    strip.pixel += 16;
  }
}
