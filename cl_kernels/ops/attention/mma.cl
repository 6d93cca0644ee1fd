// Attention on the tensor cores of compute capability 8.0 and later. A group does one task
// (task.cl), and each of its WARPS warps owns 16 rows, whose queries it keeps in registers.
//
// Local memory holds TILE_KEYS rows of k and as many of v, in swizzled panels of 64 columns. Each
// tile is copied while the other is multiplied.

#include <weft/ptx/async_copy.cl>

#include "warp_rows.cl"

#define GROUP_SIZE (WARPS * PTX_WARP)
#define ROW_BYTES 128
#define TILE_BYTES (2 * HEAD_DIM * TILE_KEYS)
// A piece is 16 bytes. Eight neighbouring work-items copy a row of a panel.
#define ROWS_AT_ONCE (GROUP_SIZE / 8)

// Where the piece `first_piece + piece` of the row `first_row + row` lies. The first of each pair
// is a constant, so that few addresses need working out.
WEFT_INLINE uint piece_address(uint tile, uint first_row, uint row, uint first_piece, uint piece) {
  const uint near = (first_row % 8 + row) * ROW_BYTES + (first_piece % 8 + piece) * 16;
  return tile + ptx_swizzle(near, ROW_BYTES) +
         (first_piece / 8 * TILE_KEYS + first_row / 8 * 8) * ROW_BYTES;
}

// Two neighbouring elements of a row, with zeros past its end.
WEFT_INLINE uint read_pair(const Job* job, const global Stored* row, ulong stride, uint column) {
  if (column >= job->sizes.head_dim) return 0;
  if (ALIGNED) return *(const global uint*)(row + column);
  const uint second = column + 1 < job->sizes.head_dim ? row[(column + 1) * stride] : 0;
  return row[column * stride] | second << 16;
}

WEFT_INLINE void load_queries(const Job* job, const Task* task, const Rows* rows,
                              uint queries[HEAD_DIM / 4]) {
  EACH(r, 2) {
    const global Stored* row =
        job->q.first + row_offset(job, &job->q, task, min(task_row(rows, r), task->rows - 1));
    EACH(i, HEAD_DIM / 8)
    queries[2 * i + r] = read_pair(job, row, job->q.strides.column, lane_column() + 8 * i);
  }
}

// Starts to copy a tile, with zeros beyond the task's keys and the head dimension.
WEFT_INLINE void copy_tile(const Job* job, const Task* task, const Tensor* from, uint first_key,
                           uint tile) {
  const uint row = get_local_id(0) / 8, piece = get_local_id(0) % 8;
  const global Stored* source = key_row(from, task, first_key + row);
  EACH(turn, TILE_KEYS / ROWS_AT_ONCE) {
    const bool exists = first_key + row + turn * ROWS_AT_ONCE < task->end_key;
    EACH(panel, HEAD_DIM / 64) {
      const uint to = piece_address(tile, turn * ROWS_AT_ONCE, row, 8 * panel, piece);
      const uint column = 64 * panel + 8 * piece;
#if ALIGNED
      ptx_copy_async_16(to, source + column, exists && column < job->sizes.head_dim ? 16 : 0);
#else
      EACH(i, 4) {
        PTX_SHARED_POINTER(uint, to)
        [i] = exists ? read_pair(job, source, from->strides.column, column + 2 * i) : 0;
      }
#endif
    }
    source += ROWS_AT_ONCE * from->strides.row;
  }
  ptx_commit_copies();
}

// After this the tile last copied is whole, and every warp has finished with the other.
WEFT_INLINE void await_tile(void) {
  PTX_AWAIT_COPIES_EXCEPT(0);
  barrier(CLK_LOCAL_MEM_FENCE);
}

// scores = q * k'.
WEFT_INLINE void find_scores(float scores[LANE_SCORES], const uint queries[HEAD_DIM / 4],
                             uint tile) {
  const uint lane = get_local_id(0) % PTX_WARP;
  EACH(i, LANE_SCORES) scores[i] = 0;
  EACH(step, HEAD_DIM / 16) EACH(j, TILE_KEYS / 16) {
    uint k[4];
    ptx_load_blocks(k,
                    piece_address(tile, 16 * j, lane / 16 * 8 + lane % 8, 2 * step, lane / 8 % 2));
    EACH(side, 2) PTX_MMA(TYPE, scores + 8 * j + 4 * side, queries + 4 * step, k + 2 * side);
  }
}

// sums += weights * v.
WEFT_INLINE void add_values(float accumulators[LANE_ACCUMULATORS], const uint weights[LANE_WEIGHTS],
                            uint tile) {
  const uint lane = get_local_id(0) % PTX_WARP;
  EACH(step, TILE_KEYS / 16) EACH(j, HEAD_DIM / 16) {
    uint v[4];
    ptx_load_blocks_transposed(v, piece_address(tile, 16 * step, lane % 16, 2 * j, lane / 16));
    EACH(side, 2) PTX_MMA(TYPE, accumulators + 8 * j + 4 * side, weights + 4 * step, v + 2 * side);
  }
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void attention_mma(JOB_PARAMETERS) {
  local uchar tiles[2 * TILE_BYTES] __attribute__((aligned(ROW_BYTES)));
  const uint k_tile = ptx_shared_address(tiles), v_tile = k_tile + TILE_BYTES;
  const Job job = JOB;
  const Task task = find_task(&job, get_group_id(0), WARPS * WARP_ROWS);
  if (task.first_key < task.end_key) copy_tile(&job, &task, &job.k, task.first_key, k_tile);

  float accumulators[LANE_ACCUMULATORS];
  Rows rows = start_rows(&job, &task, get_local_id(0) / PTX_WARP, accumulators);
  uint queries[HEAD_DIM / 4];
  load_queries(&job, &task, &rows, queries);
  // A warp without rows only helps to copy.
  const bool has_rows = rows.first < task.rows;

#pragma unroll 1
  for (uint key = task.first_key; key < task.end_key; key += TILE_KEYS) {
    uint weights[LANE_WEIGHTS];
    await_tile();
    copy_tile(&job, &task, &job.v, key, v_tile);
    if (has_rows) {
      float scores[LANE_SCORES];
      find_scores(scores, queries, k_tile);
      exponentiate(&rows, scores, key, job.scale);
      rescale_accumulators(&rows, accumulators);
      round_weights(weights, scores);
    }
    await_tile();
    if (key + TILE_KEYS < task.end_key) copy_tile(&job, &task, &job.k, key + TILE_KEYS, k_tile);
    if (has_rows) add_values(accumulators, weights, v_tile);
  }
  store_rows(&job, &task, &rows, accumulators);
}
