// The rate of Hopper's wgmma, for TYPE: f16, bf16 or tf32. Each round, both warpgroups add the
// product of 64 and 256 rows of 128 bytes of ones, which lie in local memory, to their sums. A
// work-item gives the total of its part of them. `one` is four bytes of ones.
#include <weft/ptx/wgmma.cl>

#define GROUP_ITEMS (2 * PTX_WARPGROUP)
#define ROW_BYTES 128
#define A_BYTES (64 * ROW_BYTES)
#define OPERAND_BYTES (A_BYTES + 256 * ROW_BYTES)

kernel __attribute__((reqd_work_group_size(GROUP_ITEMS, 1, 1))) void products(global uint* totals,
                                                                              uint one,
                                                                              uint rounds) {
  PTX_LARGE_LOCAL_MEMORY(operands, OPERAND_BYTES);
  for (uint at = 4 * get_local_id(0); at < OPERAND_BYTES; at += 4 * GROUP_ITEMS)
    *PTX_SHARED_POINTER(uint, operands + at) = one;
  ptx_fence_for_async();
  barrier(CLK_LOCAL_MEM_FENCE);

  const ulong a = ptx_describe_tile(operands, ROW_BYTES, 0);
  const ulong b = ptx_describe_tile(operands + A_BYTES, ROW_BYTES, 0);
  float sums[128] = {0};
#pragma unroll 1
  for (uint round = 0; round < rounds; ++round) {
    PTX_BEGIN_PRODUCTS(sums, 256);
#pragma unroll
    for (uint bytes = 0; bytes < ROW_BYTES; bytes += 32) {
      PTX_WGMMA(TYPE, 256, sums, ptx_move_in_tile(a, bytes), PTX_K_MAJOR,
                ptx_move_in_tile(b, bytes), PTX_K_MAJOR, true);
    }
    ptx_commit_products();
    PTX_AWAIT_PRODUCTS_EXCEPT(1);
  }
  PTX_AWAIT_PRODUCTS_EXCEPT(0);
  PTX_PIN(sums, 128);

  uint total = 0;
#pragma unroll
  for (uint i = 0; i < 128; ++i) total += (uint)sums[i];
  totals[get_global_id(0)] = total;
}
