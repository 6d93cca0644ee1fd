// Attention in f16 or bf16 on any matrix unit. A group does one task (task.cl), of STRIPS strips of
// 16 rows.
//
// A warp owns VALUE_DIM columns of a strip's output. Where registers are few, that is only part of
// the head, and each of the strip's warps works out the scores. With HOLD_QUERIES it keeps the
// queries in registers, and otherwise reads them again for each tile.
//
// Local memory holds TILE_KEYS rows of k and as many of v. Each tile is copied while the other is
// multiplied.

#include <weft/ops/common/matrix/panel.cl>

#include "warp_rows.cl"

#define PARTS (HEAD_DIM / VALUE_DIM)
#define GROUP_SIZE (STRIPS * PARTS * WEFT_MATRIX_LANES)
#define TILE ((WeftPanel){TILE_KEYS, HEAD_DIM})
#define TILE_SIZE WEFT_PANEL_SIZE(TILE_KEYS, HEAD_DIM)

// Eight neighbouring work-items copy 64 columns of a row.
#define ROW_COPIES (HEAD_DIM / 64)
#define ROWS_AT_ONCE (GROUP_SIZE / 8)
#define TURNS WEFT_CEIL_DIV(TILE_KEYS, ROWS_AT_ONCE)

// Two neighbouring elements of a row that is not aligned, with zeros past its end.
WEFT_INLINE uint read_pair(const Job* job, const global Stored* row, ulong stride, uint column) {
  if (column >= job->sizes.head_dim) return 0;
  const uint second = column + 1 < job->sizes.head_dim ? row[(column + 1) * stride] : 0;
  return row[column * stride] | second << 16;
}

// The 16 columns from `first` on, of the lane's rows of q.
WEFT_INLINE WeftMatrixA load_queries(const Job* job, const global Stored* rows[WEFT_LANE_ROWS],
                                     uint first) {
  WeftMatrixA queries;
  first += weft_a_place(weft_matrix_lane(), 0).column;
  EACH(run, 2 * WEFT_A_WORDS / WEFT_MATRIX_RUN) {
    const WeftCell place = weft_a_place(0, run * WEFT_MATRIX_RUN);
    const global Stored* row = rows[place.row * WEFT_LANE_ROWS / 16];
    const uint column = first + place.column;
    WeftRunWords loaded = {0};
    if (ALIGNED && column < job->sizes.head_dim)
      loaded.whole = *(const global WeftRun*)(row + column);
    EACH(i, WEFT_MATRIX_RUN / 2) {
      queries.words[run * WEFT_MATRIX_RUN / 2 + i] =
          ALIGNED ? loaded.words[i] : read_pair(job, row, job->q.strides.column, column + 2 * i);
    }
  }
  return queries;
}

WEFT_INLINE uint copy_row(uint turn) {
  return (uint)get_local_id(0) / 8 + turn * ROWS_AT_ONCE;
}

WEFT_INLINE uint copy_column(uint copy) {
  return (uint)get_local_id(0) % 8 * WEFT_PACK_NUMBERS + 64 * copy;
}

WEFT_INLINE local ushort* copy_target(local ushort* tile, uint turn, uint copy) {
  return weft_panel_pack(tile, TILE, weft_cell(copy_row(0), copy_column(0)),
                         weft_cell(turn * ROWS_AT_ONCE, 64 * copy));
}

WEFT_INLINE bool has_turn(uint turn) {
  return (turn + 1) * ROWS_AT_ONCE <= TILE_KEYS || copy_row(turn) < TILE_KEYS;
}

// Starts to copy a tile, with zeros beyond the task's keys and the head dimension.
WEFT_INLINE void start_tile(const Job* job, const Task* task, const Tensor* from, uint first_key,
                            uint4 held[TURNS][ROW_COPIES], local ushort* tile) {
  const global Stored* source = key_row(from, task, first_key + copy_row(0));
  EACH(turn, TURNS) {
    const bool exists = first_key + copy_row(turn) < task->end_key;
    if (has_turn(turn)) EACH(copy, ROW_COPIES) {
        const uint column = copy_column(copy);
        local ushort* to = copy_target(tile, turn, copy);
#if ALIGNED
        weft_start_copy(&held[turn][copy], to, source + column,
                        exists && column < job->sizes.head_dim ? 16 : 0);
#else
        EACH(i, 4)
        ((local uint*)to)[i] =
            exists ? read_pair(job, source, from->strides.column, column + 2 * i) : 0;
#endif
      }
    source += ROWS_AT_ONCE * from->strides.row;
  }
  WEFT_COMMIT_COPIES();
}

// After this the tile is whole, and every warp has finished with the other.
WEFT_INLINE void finish_tile(const uint4 held[TURNS][ROW_COPIES], local ushort* tile) {
  EACH(turn, TURNS) EACH(copy, ROW_COPIES) {
    if (ALIGNED && has_turn(turn))
      weft_finish_copy(&held[turn][copy], copy_target(tile, turn, copy));
  }
  WEFT_AWAIT_COPIES_EXCEPT(0);
  barrier(CLK_LOCAL_MEM_FENCE);
}

// scores += q * k', over the 16 columns from `column + move` on. The latter is a constant.
WEFT_INLINE void add_scores(float scores[LANE_SCORES], WeftMatrixA queries,
                            const local ushort* tile, uint column, uint move) {
  EACH(j, TILE_KEYS / 16) {
    const WeftMatrixB k =
        weft_panel_b(tile, TILE, weft_cell(0, column), weft_cell(16 * j, move), WEFT_COLUMN_MAJOR);
    WEFT_MMA(TYPE, scores + j * WEFT_C_SIZE, queries, k);
  }
}

// sums += weights * v.
WEFT_INLINE void add_values(float accumulators[LANE_ACCUMULATORS],
                            const WeftMatrixA weights[TILE_KEYS / 16], const local ushort* tile,
                            uint first_column) {
  EACH(step, TILE_KEYS / 16) EACH(j, VALUE_DIM / 16) {
    const WeftMatrixB v = weft_panel_b(tile, TILE, weft_cell(0, first_column),
                                       weft_cell(16 * step, 16 * j), WEFT_ROW_MAJOR);
    WEFT_MMA(TYPE, accumulators + j * WEFT_C_SIZE, weights[step], v);
  }
}

kernel WEFT_MATRIX_KERNEL(STRIPS* PARTS) void attention_mma(JOB_PARAMETERS) {
  local ushort tiles[2 * TILE_SIZE] __attribute__((aligned(128)));
  local ushort *k_tile = tiles, *v_tile = tiles + TILE_SIZE;
  const Job job = JOB;
  const Task task = find_task(&job, get_group_id(0), STRIPS * WARP_ROWS);
  if (HAS_BOUNDS && task.rows == 0) return;
  const KeyTiles key_tiles = key_tiles_of(&job, &task, TILE_KEYS);
  uint key = skip_hidden_tiles(&key_tiles, task.first_key);
  uint4 held[TURNS][ROW_COPIES];
  if (key < task.end_key) start_tile(&job, &task, &job.k, key, held, k_tile);

  float accumulators[LANE_ACCUMULATORS];
  Rows rows = start_rows(&job, &task, weft_matrix_warp() / PARTS, accumulators);
  const uint first_column = weft_matrix_warp() % PARTS * VALUE_DIM;
  // A warp without live rows only helps to copy.
  const bool has_rows = rows.first < task.live_rows;
  const global Stored* query_rows[WEFT_LANE_ROWS];
  EACH(r, WEFT_LANE_ROWS) query_rows[r] = query_row(&job, &task, task_row(&rows, r));
#if HOLD_QUERIES
  WeftMatrixA queries[HEAD_DIM / 16];
  EACH(step, HEAD_DIM / 16) queries[step] = load_queries(&job, query_rows, 16 * step);
#endif

#pragma unroll 1
  while (key < task.end_key) {
    WeftMatrixA weights[TILE_KEYS / 16];
    finish_tile(held, k_tile);
    start_tile(&job, &task, &job.v, key, held, v_tile);
    if (has_rows) {
      float scores[LANE_SCORES] = {0};
#if HOLD_QUERIES
      EACH(step, HEAD_DIM / 16) add_scores(scores, queries[step], k_tile, 0, 16 * step);
#else
#pragma unroll 1
      for (uint column = 0; column < job.sizes.head_dim; column += 16)
        add_scores(scores, load_queries(&job, query_rows, column), k_tile, column, 0);
#endif
      if (has_addends(&key_tiles, key)) apply_addends(&job, &task, &rows, scores, key);
      exponentiate(&rows, scores, key, job.scale);
      rescale_accumulators(&rows, accumulators);
      EACH(j, TILE_KEYS / 16) weights[j] = WEFT_C_TO_A(TYPE, scores + j * WEFT_C_SIZE);
    }
    key = next_tile(&key_tiles, key);
    finish_tile(held, v_tile);
    if (key < task.end_key) start_tile(&job, &task, &job.k, key, held, k_tile);
    if (has_rows) add_values(accumulators, weights, v_tile, first_column);
  }
  store_rows(&job, &task, &rows, first_column, accumulators);
}
