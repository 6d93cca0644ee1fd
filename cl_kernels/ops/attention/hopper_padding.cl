// How hopper.cl keeps tiles of nothing but padding out of its pipeline. They get no task numbers,
// and the producer's spare warps write their zeros.
#pragma once

#include <weft/ptx/shuffle.cl>

#include "task.cl"

WEFT_INLINE bool has_padding(const Job* job) {
  return HAS_BOUNDS && job->query_lengths.format.words != 0;
}

// The tasks that a producer has come to: with padding those of one sequence, and else all.
typedef struct {
  TaskRange range;
  uint first_task, end_task;
} Cursor;

WEFT_INLINE Cursor start_cursor(const Job* job) {
  const Cursor none = {0}, all = {all_tasks(job), 0, job->sizes.tasks};
  return has_padding(job) ? none : all;
}

// Moves on to the tasks that include this number, and says whether there are such.
WEFT_INLINE bool move_cursor(const Job* job, Cursor* cursor, uint number, uint tile_rows) {
  TaskRange* range = &cursor->range;
#pragma unroll 1
  while (number >= cursor->end_task) {
    range->first_stack += range->stacks;
    if (range->first_stack == job->sizes.stacks) return false;
    const uint batch = range->first_stack / job->sizes.heads;
    range->stacks = job->sizes.heads;
    range->row_tiles =
        WEFT_CEIL_DIV(length_of(&job->query_lengths, batch, job->sizes.queries), tile_rows);
    cursor->first_task = cursor->end_task;
    cursor->end_task += range->stacks * range->row_tiles * job->sizes.splits;
  }
  return true;
}

// By `warps` warps in each group, of which this is number `warp`. Each takes whole tiles.
WEFT_INLINE void clear_padding(const Job* job, uint tile_rows, uint warp, uint warps) {
  const uint lane = get_local_id(0) % PTX_WARP;
#pragma unroll 1
  for (uint tile = get_group_id(0) * warps + warp; tile < job->sizes.stacks * job->sizes.row_tiles;
       tile += get_num_groups(0) * warps) {
    uint stack = tile;
    const uint row_tile = take_digit(&stack, job->sizes.row_tiles);
    const Task task = make_task(job, stack, row_tile, tile_rows, 0);
    if (task.live_rows > 0) continue;
#pragma unroll 1
    for (uint row = lane / 8; row < task.rows; row += PTX_WARP / 8) {
      // Eight lanes write 64 columns of a row.
      global uint4* packs = (global uint4*)out_row(job, &task, row);
#pragma unroll 1
      for (uint pack = lane % 8; pack < job->sizes.head_dim / 8; pack += 8) packs[pack] = 0;
    }
  }
}
