// The end of a kernel whose work-items form a grid, ITEMS_ACROSS wide and ITEMS_DEEP along k, and
// have sums for ROWS x ITEM_COLUMNS entries each: they add them up in local memory.
#pragma once

#include <weft/common/group_reduce.cl>

#include "pairs.cl"

#define GROUP_SIZE (ITEMS_ACROSS * ITEMS_DEEP)
#define GROUP_COLUMNS (ITEMS_ACROSS * ITEM_COLUMNS)

#ifdef HAS_NORM
#include "norm.cl"
#endif

// Leaves the group's totals for one row at the start of `totals`.
#if defined(WEFT_USE_PTX) && ITEMS_ACROSS == 1

#define ADD(a, b) ((a) + (b))
WEFT_DEFINE_SEGMENT_REDUCE(add_in_warp, Accumulator, ADD)

WEFT_INLINE void add_up(const Accumulator accumulators[ITEM_COLUMNS], local Accumulator* totals) {
  const uint item = get_local_id(0), lane = item % PTX_WARP;
#pragma unroll
  for (uint j = 0; j < ITEM_COLUMNS; ++j) {
    const Accumulator sum = add_in_warp(accumulators[j], lane, PTX_WARP, PTX_WARP);
    if (lane == 0) totals[item / PTX_WARP * ITEM_COLUMNS + j] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < ITEM_COLUMNS) {
#pragma unroll
    for (uint warp = 1; warp < GROUP_SIZE / PTX_WARP; ++warp)
      totals[item] += totals[warp * ITEM_COLUMNS + item];
  }
  ptx_sync_warp();  // Only the first warp goes on to read them.
}

#else

WEFT_INLINE void add_up(const Accumulator accumulators[ITEM_COLUMNS], local Accumulator* totals) {
  const uint item = get_local_id(0);
#pragma unroll
  for (uint j = 0; j < ITEM_COLUMNS; ++j) totals[item * ITEM_COLUMNS + j] = accumulators[j];
  for (uint kept = GROUP_SIZE * ITEM_COLUMNS / 2; kept >= GROUP_COLUMNS; kept /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = item; i < kept; i += GROUP_SIZE) totals[i] += totals[i + kept];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

#endif

// Stores those of the group's entries that lie within m x n.
WEFT_INLINE void store_totals(const Output* out, Accumulator accumulators[ROWS][ITEM_COLUMNS],
                              local Accumulator* totals, ulong top, ulong left, ulong m, ulong n) {
#pragma unroll
  for (uint row = 0; row < ROWS; ++row) {
    add_up(accumulators[row], totals);
    for (uint j = get_local_id(0); j < GROUP_COLUMNS / COLUMNS_IN_RESULT; j += GROUP_SIZE) {
      if (top + row < m && left + COLUMNS_IN_RESULT * j < n)
        store_from(out, totals, j, top + row, left);
    }
    if (row + 1 < ROWS) barrier(CLK_LOCAL_MEM_FENCE);
  }
}
