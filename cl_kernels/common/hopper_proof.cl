// The trial run of the Hopper step: C = A * B in bf16, 128 x 64 x 64, with every kind of thing that
// the suite's Hopper kernels rely on. `operands` is A with B below it, both row-major.
//
// Warpgroup 0 makes the maps and loads both operands, far beyond OpenCL's 48 KiB. The others each
// work out 64 rows, one with A from local memory and one from registers, and store them by box.

#define PTX_PATIENCE 1000

#include <weft/ptx/mma.cl>
#include <weft/ptx/tensor_copy.cl>
#include <weft/ptx/wgmma.cl>

#define ROW_BYTES 128
#define TILE_BYTES (64 * ROW_BYTES)
#define TILES_START (200 * 1024)

WEFT_INLINE void make_map(global uint* map, uint draft, const global ushort* matrix, uint rows) {
  const PtxTensor tensor = {matrix, 2, 2, {64, rows}, {0, ROW_BYTES}, {64, 64}, ROW_BYTES};
  ptx_make_map(map, draft, &tensor);
}

// Where the lane's row of the warp's 16 x 16 piece lies, for ptx_load_blocks and its reverse.
WEFT_INLINE uint piece_address(uint tile, uint piece) {
  const uint item = get_local_id(0) % PTX_WARPGROUP;
  const uint row = item / PTX_WARP * 16 + item % 16;
  return ptx_swizzle(tile + row * ROW_BYTES + piece * 32 + item / 16 % 2 * 16, ROW_BYTES);
}

WEFT_INLINE void multiply(float sums[32], uint a, uint b, bool from_registers) {
#pragma unroll
  for (uint piece = 0; piece < 4; ++piece) {
    const ulong left = ptx_describe_tile(a + piece * 32, ROW_BYTES, 0);
    const ulong right = ptx_describe_tile(b + piece * 16 * ROW_BYTES, ROW_BYTES, 0);
    uint blocks[4];
    ptx_load_blocks(blocks, piece_address(a, piece));
    PTX_BEGIN_PRODUCTS(sums, 64);
    if (from_registers) {
      PTX_WGMMA_FROM_REGISTERS(bf16, 64, sums, blocks, right, PTX_MN_MAJOR, piece > 0);
    } else {
      PTX_WGMMA(bf16, 64, sums, left, PTX_K_MAJOR, right, PTX_MN_MAJOR, piece > 0);
    }
    ptx_commit_products();
    PTX_AWAIT_PRODUCTS_EXCEPT(0);
    PTX_PIN(sums, 32);
  }
}

WEFT_INLINE void round_into_tile(const float sums[32], uint tile) {
#pragma unroll
  for (uint piece = 0; piece < 4; ++piece) {
    uint blocks[4];
#pragma unroll
    for (uint i = 0; i < 4; ++i) {
      blocks[i] = PTX_PAIR(bf16, sums[8 * piece + 2 * i], sums[8 * piece + 2 * i + 1]);
    }
    ptx_store_blocks(piece_address(tile, piece), blocks);
  }
}

kernel __attribute__((reqd_work_group_size(3 * PTX_WARPGROUP, 1, 1))) void hopper_proof(
    const global ushort* operands, global ushort* product, global uint* maps) {
  PTX_GROUPS_PER_UNIT(1);
  PTX_LARGE_LOCAL_MEMORY(memory, 226 * 1024);
  const uint tiles = memory + TILES_START;
  const PtxPipeline pipeline = ptx_pipeline(memory + 2 * PTX_MAP_BYTES, 1);
  global uint* product_map = maps + PTX_MAP_BYTES / 4;
  const uint warp = ptx_warp_index();
  if (warp == 0) make_map(maps, memory, operands, 192);
  if (warp == 1) make_map(product_map, memory + PTX_MAP_BYTES, product, 128);
  if (get_local_id(0) == 0) ptx_init_pipeline(pipeline, 1, 2);
  barrier(CLK_LOCAL_MEM_FENCE);

  if (warp < 4) {
    PTX_LOWER_REGISTERS(40);
    if (warp == 0 && ptx_elect()) {
      ptx_acquire_map(maps);
      const uint full = ptx_begin_filling(pipeline, 3 * TILE_BYTES);
      for (uint i = 0; i < 3; ++i) ptx_load_box_2d(tiles + i * TILE_BYTES, full, maps, 0, 64 * i);
    }
  } else {
    PTX_RAISE_REGISTERS(232);
    const uint part = warp / 4 - 1;
    const uint tile = tiles + part * TILE_BYTES;
    float sums[32] = {0};
    ptx_await_full(pipeline);
    multiply(sums, tile, tiles + 2 * TILE_BYTES, part == 1);
    round_into_tile(sums, tile);
    ptx_fence_for_async();
    ptx_sync_named(1 + part, PTX_WARPGROUP);
    if (warp % 4 == 0 && ptx_elect()) {
      ptx_acquire_map(product_map);
      ptx_store_box_2d(tile, product_map, 0, 64 * part);
      ptx_commit_stores();
      PTX_AWAIT_STORES_EXCEPT(0);
    }
  }
}
