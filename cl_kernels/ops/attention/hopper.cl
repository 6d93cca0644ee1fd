// Attention on Hopper's tensor cores. A group stays on its compute unit and does task after task
// (task.cl), one query head at a time.
//
// Warpgroup 0 is the producer (hopper_stages.cl). The two others each own 64 rows, and take
// TILE_KEYS keys at a time. They start a tile's scores together with the product of the tile before
// and its values, so that the softmax runs while the tensor cores are busy with the latter.

#define ALIGNED true
#define VALUE_DIM HEAD_DIM
#define WEFT_MATRIX_UNIT ampere  // Its accumulators are laid out as wgmma's are.

#include <weft/ptx/wgmma.cl>

#include "hopper_stages.cl"
#include "warp_rows.cl"

#define GROUP_SIZE ((1 + CONSUMERS) * PTX_WARPGROUP)
#define LANE_WEIGHTS (TILE_KEYS / 4)

// Where registers allow, the queries move into them, which spares local memory a third of the first
// product's reads and frees their stage for the next task.
#define HOLD_QUERIES (HEAD_DIM <= (HAS_MASK || HAS_BIAS ? 64 : 128))

WEFT_INLINE void release(Ring* ring) {
  if (ptx_elect()) ptx_release(ring->at);
  ptx_advance(&ring->at);
}

// Where the `step`th 16 columns of a tile start.
WEFT_INLINE uint step_bytes(const Ring* ring, uint step) {
  return step / 4 * panel_bytes(ring) + step % 4 * 32;
}

WEFT_INLINE void load_queries(uint queries[HEAD_DIM / 4], const Ring* q, uint warp) {
  const uint lane = get_local_id(0) % PTX_WARP;
  const uint row = tile_of(q) + (warp * WARP_ROWS + lane % 16) * ROW_BYTES + lane / 16 * 16;
  EACH(step, HEAD_DIM / 16) {
    ptx_load_blocks(queries + 4 * step, ptx_swizzle(row + step_bytes(q, step), ROW_BYTES));
  }
}

// Starts scores = q * k'.
WEFT_INLINE void start_scores(float scores[LANE_SCORES], const uint queries[HEAD_DIM / 4],
                              const Stages* stages, uint consumer) {
  const ulong q = ptx_describe_tile(tile_of(&stages->q) + consumer * 64 * ROW_BYTES, ROW_BYTES, 0);
  const ulong k = ptx_describe_tile(tile_of(&stages->k), ROW_BYTES, 0);
  PTX_BEGIN_PRODUCTS(scores, TILE_KEYS);
  EACH(step, HEAD_DIM / 16) {
    const ulong keys = ptx_move_in_tile(k, step_bytes(&stages->k, step));
#if HOLD_QUERIES
    PTX_WGMMA_FROM_REGISTERS(TYPE, TILE_KEYS, scores, queries + 4 * step, keys, PTX_K_MAJOR,
                             step > 0);
#else
    PTX_WGMMA(TYPE, TILE_KEYS, scores, ptx_move_in_tile(q, step_bytes(&stages->q, step)),
              PTX_K_MAJOR, keys, PTX_K_MAJOR, step > 0);
#endif
  }
  ptx_commit_products();
}

WEFT_INLINE void round_weights(uint weights[LANE_WEIGHTS], const float scores[LANE_SCORES]) {
  EACH(i, LANE_WEIGHTS) weights[i] = PTX_PAIR(TYPE, scores[2 * i], scores[2 * i + 1]);
}

// Starts sums += weights * v.
WEFT_INLINE void start_accumulating(float accumulators[LANE_ACCUMULATORS],
                                    uint weights[LANE_WEIGHTS], const Ring* ring) {
  const ulong v = ptx_describe_tile(tile_of(ring), ROW_BYTES, panel_bytes(ring));
  ptx_await_full(ring->at);
  PTX_PIN_BITS(weights, LANE_WEIGHTS);
  PTX_BEGIN_PRODUCTS(accumulators, HEAD_DIM);
  EACH(step, TILE_KEYS / 16) {
    PTX_WGMMA_FROM_REGISTERS(TYPE, HEAD_DIM, accumulators, weights + 4 * step,
                             ptx_move_in_tile(v, step * 16 * ROW_BYTES), PTX_MN_MAJOR, true);
  }
  ptx_commit_products();
}

WEFT_INLINE void finish_accumulating(float accumulators[LANE_ACCUMULATORS], Ring* ring) {
  PTX_AWAIT_PRODUCTS_EXCEPT(0);
  PTX_PIN(accumulators, LANE_ACCUMULATORS);
  release(ring);
}

// The shuffle is as in `read_task`.
WEFT_INLINE uint same_for_warp(uint key) {
  return HAS_MASK ? ptx_shuffle_from(key, 0) : key;
}

// Releases each stage as soon as it can. A task without keys takes one tile, all of it masked.
WEFT_INLINE void walk_keys(const Job* job, const Task* task, Stages* stages, uint warp, Rows* rows,
                           float accumulators[LANE_ACCUMULATORS]) {
  const uint consumer = warp / 4;
  float scores[LANE_SCORES];
  uint weights[LANE_WEIGHTS];
  uint queries[HEAD_DIM / 4];
  if (HOLD_QUERIES) load_queries(queries, &stages->q, warp);
  const KeyTiles tiles = key_tiles_of(job, task, TILE_KEYS);
  uint key = same_for_warp(skip_hidden_tiles(&tiles, task->first_key));
  uint next = same_for_warp(next_tile(&tiles, key));

  ptx_await_full(stages->k.at);
  start_scores(scores, queries, stages, consumer);
  PTX_AWAIT_PRODUCTS_EXCEPT(0);
  PTX_PIN(scores, LANE_SCORES);
  release(&stages->k);
  if (HOLD_QUERIES) release(&stages->q);
  if (has_addends(&tiles, key)) apply_addends(job, task, rows, scores, key);
  exponentiate(rows, scores, key, job->scale);
  round_weights(weights, scores);
  if (next < task->end_key) ptx_await_full(stages->k.at);

#pragma unroll 1
  while (next < task->end_key) {
    key = next;
    next = same_for_warp(next_tile(&tiles, key));
    const bool adds = has_addends(&tiles, key);
    start_scores(scores, queries, stages, consumer);
    start_accumulating(accumulators, weights, &stages->v);

    PTX_AWAIT_PRODUCTS_EXCEPT(1);
    PTX_PIN(scores, LANE_SCORES);
    release(&stages->k);
    if (adds) apply_addends(job, task, rows, scores, key);
    exponentiate(rows, scores, key, job->scale);
    PTX_PIN(scores, LANE_SCORES);
    // This spins, and so keeps the assembler from lifting the next wait above the softmax.
    if (next < task->end_key) ptx_await_full(stages->k.at);

    finish_accumulating(accumulators, &stages->v);
    rescale_accumulators(rows, accumulators);
    round_weights(weights, scores);
  }

  if (!HOLD_QUERIES) release(&stages->q);
  if (HAS_BOUNDS && key + TILE_KEYS > task->end_key)
    clear_values_from(&stages->v, sub_sat(task->end_key, key), consumer);
  start_accumulating(accumulators, weights, &stages->v);
  finish_accumulating(accumulators, &stages->v);
}

// The shuffles show the compiler that all lanes will take the same path, so that it keeps the
// stages in the registers that a warp shares, where the tensor cores want their addresses.
WEFT_INLINE Task read_task(const Stages* stages) {
  Task task = *posted_task(stages);
  ptx_sync_warp();
  task.rows = ptx_shuffle_from(task.rows, 0);
  task.first_key = ptx_shuffle_from(task.first_key, 0);
  task.end_key = ptx_shuffle_from(task.end_key, 0);
  return task;
}

WEFT_INLINE void consume(const Job* job, Stages stages, uint warp) {
  while (true) {
    ptx_await_full(stages.q.at);
    const Task task = read_task(&stages);
    if (task.rows == 0) return;

    float accumulators[LANE_ACCUMULATORS];
    Rows rows = start_rows(job, &task, warp, accumulators);
    walk_keys(job, &task, &stages, warp, &rows, accumulators);
    store_rows(job, &task, &rows, 0, accumulators);
  }
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void attention_hopper(
    JOB_PARAMETERS, global uchar* maps, global uint* taken) {
  PTX_GROUPS_PER_UNIT(1);
  PTX_LARGE_LOCAL_MEMORY(memory, STAGES_BYTES);
  Job job = JOB;
  job.sizes.bundle = 1;  // As it is anyway, but now the divisions by it fold away.
  const Stages stages = lay_out_stages(memory);
  const uint warp = ptx_warp_index();
  set_up_stages(&job, &stages, maps, warp);
  barrier(CLK_LOCAL_MEM_FENCE);

  if (warp < 4) {
    PTX_LOWER_REGISTERS(40);
    if (warp == 0 && ptx_elect()) produce(&job, stages, maps, taken);
    if (warp > 0 && has_padding(&job)) clear_padding(&job, TILE_ROWS, warp - 1, 3);
  } else {
    PTX_RAISE_REGISTERS(232);
    consume(&job, stages, warp - 4);
  }
}
