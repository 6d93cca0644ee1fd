// Attention on any GPU, in OpenCL C 1.2 and f32 arithmetic. A group does one task (task.cl).
//
// It is ITEMS_DOWN x ITEMS_ACROSS work-items, and takes TILE_KEYS keys at a time. A work-item owns
// ITEM_ROWS rows: four scores in each, and every ITEMS_ACROSS-th run of four of its HEAD_DIM sums.
// The operands pass through one area of local memory in k-tiles, so that its size does not grow
// with the head's: K_TILE_DEPTH columns of q and k, and then K_TILE_KEYS rows of v.

#include "ending.cl"
#include "masks.cl"
#include "portable_k_tiles.cl"

#define TILE_KEYS (ITEMS_ACROSS * 4)
// A tile whose rows all lie among so many of each work-item's leaves out the products of the
// others.
#define LOW_ROWS (ITEM_ROWS / 2)
#define ITEM_FOURS (HEAD_DIM / 4 / ITEMS_ACROSS)

// In float4s. The padding spreads neighbouring rows over the memory banks.
#define K_TILE_PITCH (K_TILE_FOURS + 1)
#define WEIGHT_PITCH (TILE_KEYS / 4 + 1)
#define OPERANDS_SIZE ((TILE_ROWS + TILE_KEYS) * K_TILE_PITCH)
#define K_TILE_SIZE (OPERANDS_SIZE > HEAD_DIM ? OPERANDS_SIZE : HEAD_DIM)

WEFT_INLINE uint item_across(void) {
  return get_local_id(0) % ITEMS_ACROSS;
}

WEFT_INLINE uint item_row(uint i) {
  return get_local_id(0) / ITEMS_ACROSS + i * ITEMS_DOWN;
}

WEFT_INLINE void add_scores(float scores[ITEM_ROWS][4], const local float4* queries,
                            const local float4* keys, uint rows) {
  UNROLL(2)
  for (uint four = 0; four < K_TILE_FOURS; ++four) {
    float4 k[4];
    EACH(j, 4) k[j] = keys[(item_across() + j * ITEMS_ACROSS) * K_TILE_PITCH + four];
    EACH(i, rows) {
      const float4 q = queries[item_row(i) * K_TILE_PITCH + four];
      EACH(j, 4) {
        scores[i][j] =
            scores[i][j] + q.s0 * k[j].s0 + q.s1 * k[j].s1 + q.s2 * k[j].s2 + q.s3 * k[j].s3;
      }
    }
  }
}

WEFT_INLINE void add_values(float4 accumulators[ITEM_ROWS][ITEM_FOURS], const local float4* weights,
                            const local float4* values, uint rows) {
#pragma unroll 1
  for (uint four = 0; four < K_TILE_KEYS / 4; ++four) {
    EACH(c, ITEM_FOURS) {
      float4 v[4];
      EACH(j, 4) v[j] = values[(4 * four + j) * (HEAD_DIM / 4) + c * ITEMS_ACROSS + item_across()];
      EACH(i, rows) {
        const float4 w = weights[item_row(i) * WEIGHT_PITCH + four];
        accumulators[i][c] =
            accumulators[i][c] + w.s0 * v[0] + w.s1 * v[1] + w.s2 * v[2] + w.s3 * v[3];
      }
    }
  }
}

WEFT_INLINE void apply_addends(const Job* job, const Task* task, uint key,
                               float scores[ITEM_ROWS][4]) {
  EACH(i, ITEM_ROWS) {
    const AddendRow row = addend_row(job, task, item_row(i));
    EACH(j, 4) {
      const float addend = addend_at(job, task, row, key + item_across() + j * ITEMS_ACROSS);
      scores[i][j] = WITH_ADDEND(job, scores[i][j], addend);
    }
  }
}

// A row of the weights, which is also where the work-items that share the row compare notes.
WEFT_INLINE local float* notes_on(local float4* weights, uint i) {
  return (local float*)(weights + item_row(i) * WEIGHT_PITCH);
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void attention_portable(
    JOB_PARAMETERS) {
  local float4 k_tile[K_TILE_SIZE];
  local float4 weights[TILE_ROWS * WEIGHT_PITCH];
  local ulong query_offsets[TILE_ROWS];

  const Job job = JOB;
  const Task task = find_task(&job, get_group_id(0), TILE_ROWS);
  for (uint row = get_local_id(0); row < TILE_ROWS; row += GROUP_SIZE)
    query_offsets[row] = row_offset(&job, &job.q, &task, live_row(&task, row));
  barrier(CLK_LOCAL_MEM_FENCE);

  uint first_key[ITEM_ROWS], end_key[ITEM_ROWS];
  float row_max[ITEM_ROWS], row_sum[ITEM_ROWS];
  float4 accumulators[ITEM_ROWS][ITEM_FOURS];
  EACH(i, ITEM_ROWS) {
    first_key[i] = first_key_of(&job, &task, item_row(i));
    end_key[i] = end_key_of(&job, &task, item_row(i));
    row_max[i] = NO_SCORE;
    row_sum[i] = 0;
    EACH(c, ITEM_FOURS) accumulators[i][c] = 0;
  }

  const bool is_low = !KEEP_LOOPS && ITEM_ROWS > 1 && task.rows <= LOW_ROWS * ITEMS_DOWN;

  // A task without keys still takes one tile, all of it masked, so no path leads round a barrier.
  const KeyTiles tiles = key_tiles_of(&job, &task, TILE_KEYS);
  uint key = skip_hidden_tiles(&tiles, task.first_key);
  do {
    float scores[ITEM_ROWS][4];
    EACH(i, ITEM_ROWS) EACH(j, 4) scores[i][j] = 0;
    uint column = 0;
    do {
      local float4* keys = k_tile + TILE_ROWS * K_TILE_PITCH;
      QueryFour q_held[PIECES(TILE_ROWS, K_TILE_FOURS)];
      KeyFour k_held[PIECES(TILE_KEYS, K_TILE_FOURS)];
      fetch_queries(&job, query_offsets, column, q_held);
      fetch_keys(&job, &task, &job.k, key, TILE_KEYS, column, K_TILE_FOURS, k_held);
      barrier(CLK_LOCAL_MEM_FENCE);
      deposit_queries(q_held, TILE_ROWS, K_TILE_FOURS, k_tile, K_TILE_PITCH);
      deposit_keys(k_held, TILE_KEYS, K_TILE_FOURS, keys, K_TILE_PITCH);
      barrier(CLK_LOCAL_MEM_FENCE);
      if (is_low)
        add_scores(scores, k_tile, keys, LOW_ROWS);
      else
        add_scores(scores, k_tile, keys, ITEM_ROWS);
    } while ((column += K_TILE_DEPTH) < job.sizes.head_dim);

    if (has_addends(&tiles, key)) apply_addends(&job, &task, key, scores);
    EACH(i, ITEM_ROWS) {
      float mine = row_max[i];
      EACH(j, 4) {
        const uint own = key + item_across() + j * ITEMS_ACROSS;
        if ((HAS_BOUNDS && own < first_key[i]) || own >= end_key[i]) scores[i][j] = MASKED;
        mine = fmax(mine, scores[i][j]);
      }
      notes_on(weights, i)[item_across()] = mine;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(i, ITEM_ROWS) {
      const float before = row_max[i];
      EACH(x, ITEMS_ACROSS) row_max[i] = fmax(row_max[i], notes_on(weights, i)[x]);
      const float rescale = exp2((before - row_max[i]) * job.scale);
      row_sum[i] *= rescale;
      EACH(c, ITEM_FOURS) accumulators[i][c] *= rescale;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(i, ITEM_ROWS) EACH(j, 4) {
      const float weight = exp2((scores[i][j] - row_max[i]) * job.scale);
      notes_on(weights, i)[item_across() + j * ITEMS_ACROSS] = weight;
      row_sum[i] += weight;
    }

#pragma unroll 1
    for (uint done = 0; done < TILE_KEYS; done += K_TILE_KEYS) {
      KeyFour v_held[PIECES(K_TILE_KEYS, HEAD_DIM / 4)];
      fetch_keys(&job, &task, &job.v, key + done, K_TILE_KEYS, 0, HEAD_DIM / 4, v_held);
      barrier(CLK_LOCAL_MEM_FENCE);
      deposit_keys(v_held, K_TILE_KEYS, HEAD_DIM / 4, k_tile, HEAD_DIM / 4);
      barrier(CLK_LOCAL_MEM_FENCE);
      if (is_low)
        add_values(accumulators, weights + done / 4, k_tile, LOW_ROWS);
      else
        add_values(accumulators, weights + done / 4, k_tile, ITEM_ROWS);
      if (!KEEP_LOOPS && key + done + K_TILE_KEYS >= task.end_key) break;
    }
  } while ((key = next_tile(&tiles, key)) < task.end_key);

  barrier(CLK_LOCAL_MEM_FENCE);
  EACH(i, ITEM_ROWS) notes_on(weights, i)[item_across()] = row_sum[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH(i, ITEM_ROWS) {
    if (item_row(i) >= task.rows) continue;
    float whole = 0;
    EACH(x, ITEMS_ACROSS) whole += notes_on(weights, i)[x];
    const Ending ending = end_row(&job, &task, item_row(i), row_max[i], whole, item_across() == 0);
    EACH(c, ITEM_FOURS) {
      const float four[4] = {accumulators[i][c].s0, accumulators[i][c].s1, accumulators[i][c].s2,
                             accumulators[i][c].s3};
      EACH(j, 4) store_sum(&job, &ending, 4 * (c * ITEMS_ACROSS + item_across()) + j, four[j]);
    }
  }
}
