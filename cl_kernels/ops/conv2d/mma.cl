// Convolution in f16 or bf16 on the tensor cores of compute capability 8.0 and later.
//
// A group owns TILE_PIXELS x TILE_FILTERS sums, and each of its warps WARP_PIXELS x WARP_FILTERS of
// them (strip.cl). It walks along k through a ring of STAGES (gather.cl), in slices of 16. While
// the warps multiply one slice from their registers, they load the next.

#define WARPS_ACROSS (TILE_FILTERS / WARP_FILTERS)
#define GROUP_SIZE (TILE_PIXELS / WARP_PIXELS * WARPS_ACROSS * 32)
#define STRIPS (WARP_PIXELS / 16)
#define SLICES (TILE_DEPTH / 16)

#include "gather.cl"
#include "strip.cl"

typedef struct {
  uint patches[STRIPS][4];
  uint weights[WARP_FILTERS / 16][4];
} Slice;

// `rows` has the places in a stage of the lane's rows of the first patches and the first weights.
WEFT_INLINE void load_slice(Slice* slice, uint stage, uint2 rows, uint number) {
  rows = stage + (rows ^ 32 * number);
#pragma unroll
  for (uint i = 0; i < STRIPS; ++i)
    ptx_load_blocks(slice->patches[i], rows.s0 + i * 16 * ROW_BYTES);
#pragma unroll
  for (uint j = 0; j < WARP_FILTERS / 16; ++j)
    ptx_load_blocks(slice->weights[j], rows.s1 + j * 16 * ROW_BYTES);
}

WEFT_INLINE void multiply(float sums[STRIPS][STRIP_SUMS], const Slice* slice) {
#pragma unroll
  for (uint j = 0; j < WARP_FILTERS / 8; ++j) {
#pragma unroll
    for (uint i = 0; i < STRIPS; ++i)
      PTX_MMA(TYPE, sums[i] + 4 * j, slice->patches[i], slice->weights[j / 2] + j % 2 * 2);
  }
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void conv_mma(TENSOR_PARAMETERS) {
  local uint4 memory[STAGES * STAGE_BYTES / 16] __attribute__((aligned(128)));
  const uint stages = ptx_shared_address(memory);
  ADD_OFFSETS();
  const Tile tile = tile_at(grid, get_group_id(0), TILE_PIXELS, TILE_FILTERS);

  Gatherer gatherer;
  start_gathering(&gatherer, &conv, tile, input, weights + weights_offset, filter_stride);
#pragma unroll
  for (uint i = 0; i < STAGES - 1; ++i) gather_stage(&gatherer, &conv, stages + i * STAGE_BYTES);

  const uint warp = (uint)get_local_id(0) / PTX_WARP, lane = lane_index();
  const uint top = warp / WARPS_ACROSS * WARP_PIXELS, left = warp % WARPS_ACROSS * WARP_FILTERS;
  const uint patch_row = (top + lane % 16) * ROW_BYTES + lane / 16 * 16;
  const uint weight_row = (left + lane / 16 * 8 + lane % 8) * ROW_BYTES + lane / 8 % 2 * 16;
  const uint2 rows = {ptx_swizzle(patch_row, ROW_BYTES),
                      PATCHES_BYTES + ptx_swizzle(weight_row, ROW_BYTES)};
  Tile strip = {tile.pixel + top, tile.filter + left, tile.group};
  float sums[STRIPS][STRIP_SUMS];
#pragma unroll
  for (uint i = 0; i < STRIPS; ++i) start_strip(sums[i], &conv, bias, strip);

  PTX_AWAIT_COPIES_EXCEPT(STAGES - 2);
  barrier(CLK_LOCAL_MEM_FENCE);
  Slice slices[2];
  load_slice(&slices[0], stages, rows, 0);

  uint reading = 0, filling = (STAGES - 1) * STAGE_BYTES;
#pragma unroll 1
  for (uint k = 0; k < conv.depth; k += TILE_DEPTH) {
#pragma unroll
    for (uint slice = 0; slice < SLICES; ++slice) {
      const uint next = (slice + 1) % SLICES;
      if (next == 0) {
        PTX_AWAIT_COPIES_EXCEPT(STAGES - 2);
        barrier(CLK_LOCAL_MEM_FENCE);
        filling = reading;
        reading = next_stage(reading);
      }
      load_slice(&slices[next % 2], stages + reading, rows, next);
      if (slice == 0) gather_stage(&gatherer, &conv, stages + filling);
      multiply(sums, &slices[slice % 2]);
    }
  }

  PTX_AWAIT_COPIES_EXCEPT(0);
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint i = 0; i < STRIPS; ++i, strip.pixel += 16)
    store_strip(sums[i], &conv, output, strip, stages + warp * STRIP_BYTES);
}
