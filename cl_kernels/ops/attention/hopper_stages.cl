// How q, k and v reach local memory in hopper.cl, and the producer that brings them.
//
// Each has a ring of stages, though q needs only one. A stage is a tile of rows, cut into swizzled
// panels of 64 columns. The copy engine fills in zeros beyond the last row and column. That of q
// comes with its Task.
#pragma once

#include <weft/ptx/tensor_copy.cl>

#include "hopper_padding.cl"
#include "masks.cl"

#define CONSUMERS 2
#define KEY_STAGES 2
#define TILE_ROWS (CONSUMERS * 64)
#define PANEL_COLUMNS 64
#define ROW_BYTES 128

typedef struct {
  PtxPipeline at;
  uint tiles, rows;
} Ring;

typedef struct {
  Ring q, k, v;
  uint drafts, task;
} Stages;

#define TILE_BYTES(rows) (2 * HEAD_DIM * (rows))
#define TILES_BYTES (TILE_BYTES(TILE_ROWS) + 2 * KEY_STAGES * TILE_BYTES(TILE_KEYS))
// The tiles, and then the maps' drafts, the barriers and the task.
#define STAGES_BYTES (TILES_BYTES + 1024)

WEFT_INLINE Ring take_ring(uint* tiles, uint* barriers, uint stages, uint rows) {
  const Ring ring = {ptx_pipeline(*barriers, stages), *tiles, rows};
  *tiles += stages * TILE_BYTES(rows);
  *barriers += PTX_PIPELINE_BYTES(stages);
  return ring;
}

WEFT_INLINE Stages lay_out_stages(uint memory) {
  Stages stages;
  stages.drafts = memory + TILES_BYTES;
  uint barriers = stages.drafts + 3 * PTX_MAP_BYTES;
  stages.q = take_ring(&memory, &barriers, 1, TILE_ROWS);
  stages.k = take_ring(&memory, &barriers, KEY_STAGES, TILE_KEYS);
  stages.v = take_ring(&memory, &barriers, KEY_STAGES, TILE_KEYS);
  stages.task = barriers;
  return stages;
}

WEFT_INLINE uint tile_of(const Ring* ring) {
  return ring->tiles + ring->at.stage * TILE_BYTES(ring->rows);
}

WEFT_INLINE uint panel_bytes(const Ring* ring) {
  return ring->rows * ROW_BYTES;
}

// One with no rows says that there are no more.
WEFT_INLINE local Task* posted_task(const Stages* stages) {
  return PTX_SHARED_POINTER(Task, stages->task);
}

// By a whole warp. Each consumer warp will release a stage for itself.
WEFT_INLINE void set_up_ring(const Job* job, const Ring* ring, const Tensor* tensor, uint heads,
                             uint rows, global uchar* map, uint draft) {
  const PtxTensor array = {
      tensor->first,
      sizeof(Stored),
      4,
      {job->sizes.head_dim, rows, heads, job->sizes.stacks / job->sizes.heads},
      {0, 2 * tensor->strides.row, 2 * tensor->strides.head, 2 * tensor->strides.batch},
      {PANEL_COLUMNS, ring->rows, 1, 1},
      ROW_BYTES};
  ptx_make_map(map, draft, &array);
  if (ptx_elect()) ptx_init_pipeline(ring->at, 1, 4 * CONSUMERS);
}

// By the whole group, before a barrier. `maps` has room for those of q, k and v.
WEFT_INLINE void set_up_stages(const Job* job, const Stages* stages, global uchar* maps,
                               uint warp) {
  global uchar* map = maps + warp * PTX_MAP_BYTES;
  const uint draft = stages->drafts + warp * PTX_MAP_BYTES;
  const uint key_heads = job->sizes.heads / job->sizes.gqa_group;
  if (warp == 0)
    set_up_ring(job, &stages->q, &job->q, job->sizes.heads, job->sizes.queries, map, draft);
  if (warp == 1) set_up_ring(job, &stages->k, &job->k, key_heads, job->sizes.keys, map, draft);
  if (warp == 2) set_up_ring(job, &stages->v, &job->v, key_heads, job->sizes.keys, map, draft);
}

WEFT_INLINE void load_tile(Ring* ring, const global uchar* map, uint row, uint head, uint batch) {
  const uint full = ptx_begin_filling(ring->at, TILE_BYTES(ring->rows));
  EACH(panel, HEAD_DIM / PANEL_COLUMNS) {
    ptx_load_box_4d(tile_of(ring) + panel * panel_bytes(ring), full, map, panel * PANEL_COLUMNS,
                    row, head, batch);
  }
  ptx_advance(&ring->at);
}

WEFT_INLINE void post_task(const Stages* stages, Task task) {
  ptx_await_empty(stages->q.at);
  *posted_task(stages) = task;
}

// In the order in which the consumers ask: k a tile ahead of v.
WEFT_INLINE void load_task(const Job* job, const Task* task, Stages* stages,
                           const global uchar* maps) {
  const global uchar* k_map = maps + PTX_MAP_BYTES;
  const global uchar* v_map = maps + 2 * PTX_MAP_BYTES;
  const KeyTiles tiles = key_tiles_of(job, task, TILE_KEYS);
  uint key = skip_hidden_tiles(&tiles, task->first_key);
  load_tile(&stages->k, k_map, key, task->key_head, task->batch);
  post_task(stages, *task);
  load_tile(&stages->q, maps, task->first_row, task->first_head, task->batch);
#pragma unroll 1
  for (uint next; (next = next_tile(&tiles, key)) < task->end_key; key = next) {
    load_tile(&stages->k, k_map, next, task->key_head, task->batch);
    load_tile(&stages->v, v_map, key, task->key_head, task->batch);
  }
  load_tile(&stages->v, v_map, key, task->key_head, task->batch);
}

// By one work-item. A group starts with the task of its own number; `taken` counts the others, and
// is null if there are none.
WEFT_INLINE void produce(const Job* job, Stages stages, const global uchar* maps,
                         global uint* taken) {
  EACH(i, 3) ptx_acquire_map(maps + i * PTX_MAP_BYTES);
  Cursor cursor = start_cursor(job);
  for (uint number = get_group_id(0); move_cursor(job, &cursor, number, TILE_ROWS);) {
    const Task task = find_task_in(job, cursor.range, number - cursor.first_task, TILE_ROWS);
    if (!HAS_BOUNDS || task.rows > 0) load_task(job, &task, &stages, maps);
    number = taken ? (uint)get_num_groups(0) + atomic_inc(taken) : job->sizes.tasks;
  }
  post_task(&stages, (Task){0});
  ptx_arrive(ptx_full_barrier(stages.q.at));
}

// By a consumer, for the tile of v that it will take next. The copy engine knows no sequence's
// length, and a weight of 0 would not hide a NaN. Both consumers write the same zeros, so neither
// waits for the other.
WEFT_INLINE void clear_values_from(const Ring* v, uint first_row, uint consumer) {
  ptx_await_full(v->at);
  const uint item = get_local_id(0) % PTX_WARPGROUP;
#pragma unroll 1
  for (uint byte = first_row * ROW_BYTES + 16 * item; byte < panel_bytes(v);
       byte += 16 * PTX_WARPGROUP) {
    EACH(panel, HEAD_DIM / PANEL_COLUMNS) {
      *PTX_SHARED_POINTER(uint4, tile_of(v) + panel * panel_bytes(v) + byte) = 0;
    }
  }
  ptx_fence_for_async();
  ptx_sync_named(1 + consumer, PTX_WARPGROUP);
}
