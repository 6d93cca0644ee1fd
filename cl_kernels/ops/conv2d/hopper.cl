// Convolution in f16 or bf16 on Hopper's asynchronous tensor cores.
//
// A group owns TILE_PIXELS x TILE_FILTERS sums, and each warp a strip of 16 pixels (strip.cl). The
// group walks along k through a ring of STAGES (gather.cl): it starts one stage's products, and
// while they run it starts the copies of a later one.

#define GROUP_SIZE (TILE_PIXELS / 16 * 32)
#define WEFT_MATRIX_UNIT ampere  // Its accumulators are laid out as wgmma's are.

#include <weft/ptx/async_copy.cl>
#include <weft/ptx/wgmma.cl>

#include "bundles.cl"
#include "gather.cl"

#define ROW_BYTES (2 * TILE_DEPTH)
#define PATCHES_BYTES (TILE_PIXELS * ROW_BYTES)
#define STAGE_BYTES (PATCHES_BYTES + TILE_FILTERS * ROW_BYTES)

// Starts the copies of the next TILE_DEPTH of k into a swizzled stage, as one batch.
WEFT_INLINE void gather_stage(Gatherer* gatherer, const Convolution* conv, uint stage) {
  const Tap tap = tap_of(conv, gatherer->k);
  local float4* patches =
      PTX_SHARED_POINTER(float4, stage + ptx_swizzle(16 * (uint)get_local_id(0), ROW_BYTES));
  local float4* weights = patches + TILE_PIXELS * ROW_PACKS;
  WEFT_EACH(i, PIXEL_COPIES) {
    const Pack pack = patch_pack(gatherer, conv, tap, i);
    ptx_copy_async_float4(patches + i * GROUP_SIZE, pack.from, pack.exists);
  }
  WEFT_EACH(i, FILTER_COPIES) {
    const Pack pack = filter_pack(gatherer, conv, i);
    if ((i + 1) * ROWS_AT_ONCE <= TILE_FILTERS || gatherer->row + i * ROWS_AT_ONCE < TILE_FILTERS)
      ptx_copy_async_float4(weights + i * GROUP_SIZE, pack.from, pack.exists);
  }
  ptx_commit_copies();
  gatherer->k += TILE_DEPTH;
}

// The stages are used in turn. They are named by their distance from the first.
WEFT_INLINE uint next_stage(uint stage) {
  return stage == (STAGES - 1) * STAGE_BYTES ? 0 : stage + STAGE_BYTES;
}

WEFT_INLINE void start_products(float sums[FILTER_SUMS], uint stage, uint warpgroup) {
  const ulong patches = ptx_describe_tile(stage + warpgroup * 64 * ROW_BYTES, ROW_BYTES, 0);
  const ulong weights = ptx_describe_tile(stage + PATCHES_BYTES, ROW_BYTES, 0);
  PTX_BEGIN_PRODUCTS(sums, TILE_FILTERS);
#pragma unroll
  for (uint byte = 0; byte < ROW_BYTES; byte += 32) {
    PTX_WGMMA(TYPE, TILE_FILTERS, sums, ptx_move_in_tile(patches, byte), PTX_K_MAJOR,
              ptx_move_in_tile(weights, byte), PTX_K_MAJOR, true);
  }
  ptx_commit_products();
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void conv_hopper(TENSOR_PARAMETERS) {
  PTX_GROUPS_PER_UNIT(GROUPS_PER_UNIT);
  PTX_LARGE_LOCAL_MEMORY(stages, STAGES * STAGE_BYTES);
  START_CONVOLUTION();
  const Tile tile = tile_at(grid, get_group_id(0), TILE_PIXELS, TILE_FILTERS);

  Gatherer gatherer;
  start_gathering(&gatherer, &conv, tile, input, weights + weights_offset, filter_stride);
#pragma unroll
  for (uint i = 0; i < STAGES - 1; ++i) gather_stage(&gatherer, &conv, stages + i * STAGE_BYTES);

  const uint warp = ptx_warp_index();
  const Tile strip = {tile.pixel + 16 * warp, tile.filter, tile.group};
  float sums[FILTER_SUMS];
  start_strip(sums, &conv, bias, residual, strip);

  uint reading = 0, filling = (STAGES - 1) * STAGE_BYTES;
#pragma unroll 1
  for (uint k = 0; k < conv.depth; k += TILE_DEPTH) {
    PTX_AWAIT_COPIES_EXCEPT(STAGES - 2);
    ptx_fence_for_async();
    barrier(CLK_LOCAL_MEM_FENCE);
    start_products(sums, stages + reading, warp / 4);
    gather_stage(&gatherer, &conv, stages + filling);
    PTX_AWAIT_PRODUCTS_EXCEPT(0);
    reading = next_stage(reading);
    filling = next_stage(filling);
  }

  PTX_AWAIT_COPIES_EXCEPT(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  PTX_PIN(sums, FILTER_SUMS);
  const Terms terms = TERMS;
  mend_leaks(sums, &conv, &terms, strip);
  store_strip(sums, &conv, &epilogue, output, strip,
              PTX_SHARED_POINTER(uchar, stages + warp * STRIP_BYTES));
}
