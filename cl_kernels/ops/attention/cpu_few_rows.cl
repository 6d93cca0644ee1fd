// Attention on a CPU for a few rows, such as one query over a long cache, with the online softmax.
// A group is one work-item, and does one task (task.cl).
//
// Vectors run along the head for the products, and along the keys for the softmax. A block of k and
// v is read where it lies, in a pass for every PASS_ROWS rows. Its values are fetched while its
// keys are scored, and the next block's keys while its values are added.
//
// Defines: HAS_WHOLE_VECTORS, if the rows of k and v are so many vectors without gaps.

#include <weft/common/cache_lines.cl>
#include <weft/common/work_group.cl>

#include "cpu_rows.cl"

#include <weft/ops/common/horizontal.cl>

#define BLOCK_VECTORS (BLOCK_KEYS / VECTOR_WIDTH)
// The sums that each row has under way at once, which cover the latency of a multiply-add.
#define CHAINS 4

// Rows of k or v. The task's last stands in for any beyond it, which are masked.
typedef struct {
  const global StoredKey* first;
  ulong row_stride, column_stride;
  uint last, head_dim;
} KeyBlock;

WEFT_INLINE KeyBlock key_block(const Job* job, const Task* task, const Tensor* from, uint key) {
  key = min(key, task->end_key - 1);
  const KeyBlock block = {key_row(from, task, key), from->strides.row, from->strides.column,
                          task->end_key - 1 - key, job->sizes.head_dim};
  return block;
}

WEFT_INLINE const global StoredKey* row_in(const KeyBlock* block, uint key) {
  return block->first + min(key, block->last) * block->row_stride;
}

// Vector number `v` of a row, with zeros past its end.
WEFT_INLINE Vector vector_in(const KeyBlock* block, uint key, uint v) {
  const global StoredKey* row = row_in(block, key);
  const size_t first = (size_t)v * VECTOR_WIDTH;
  if (HAS_WHOLE_VECTORS || (block->column_stride == 1 && first + VECTOR_WIDTH <= block->head_dim))
    return WEFT_LOAD_VECTOR(KEY_TYPE, VECTOR_WIDTH, row + first);
  StoredKey stored[VECTOR_WIDTH];
  for (uint i = 0; i < VECTOR_WIDTH; ++i)
    stored[i] = first + i < block->head_dim ? row[(first + i) * block->column_stride] : 0;
  return WEFT_LOAD_VECTOR(KEY_TYPE, VECTOR_WIDTH, stored);
}

WEFT_INLINE void fetch_vector(const KeyBlock* block, uint key, uint v) {
  if (HAS_WHOLE_VECTORS) WEFT_FETCH_LINE(row_in(block, key) + (size_t)v * VECTOR_WIDTH);
}

// The scores of PASS_ROWS queries.
WEFT_INLINE void score_block(const local Vector* queries, const KeyBlock* keys,
                             const KeyBlock* ahead, uint vectors, local Vector* scores) {
  Vector folded[PASS_ROWS][BLOCK_KEYS / CHAINS];
  for (uint key = 0; key < BLOCK_KEYS; key += CHAINS) {
    Vector products[PASS_ROWS][CHAINS];
    EACH(row, PASS_ROWS) EACH(i, CHAINS) products[row][i] = 0;
    UNROLL(1) for (uint v = 0; v < vectors; ++v) {
      EACH(i, CHAINS) {
        fetch_vector(ahead, key + i, v);
        const Vector part = vector_in(keys, key + i, v);
        EACH(row, PASS_ROWS) products[row][i] += queries[row * vectors + v] * part;
      }
    }
    EACH(row, PASS_ROWS) folded[row][key / CHAINS] = add_to_quarters(products[row]);
  }
  for (uint row = 0; row < PASS_ROWS; ++row) {
    for (uint v = 0; v < BLOCK_VECTORS; ++v) {
      const Vector* own = folded[row] + v * (VECTOR_WIDTH / CHAINS);
      scores[row * BLOCK_VECTORS + v] = VECTOR_WIDTH == 16  ? add_to_quarters(own)
                                        : VECTOR_WIDTH == 8 ? add_neighbours(own[0], own[1])
                                                            : own[0];
    }
  }
}

WEFT_INLINE void mask_block(const Job* job, const Task* task, const KeyTiles* tiles, uint row,
                            uint key, local float* scores) {
  const uint first = min(sub_sat(first_key_of(job, task, row), key), (uint)BLOCK_KEYS);
  const uint end = min(sub_sat(end_key_of(job, task, row), key), (uint)BLOCK_KEYS);
  if (has_addends(tiles, key)) {
    const AddendRow addends = addend_row(job, task, row);
    for (uint i = first; i < end; ++i) {
      const float addend = addend_at(job, task, addends, key + i);
      scores[i] = WITH_ADDEND(job, scores[i], addend);
    }
  }
  for (uint i = 0; i < first; ++i) scores[i] = MASKED;
  for (uint i = end; i < BLOCK_KEYS; ++i) scores[i] = MASKED;
}

// Turns a row's scores into weights, and gives the factor by which its accumulators are rescaled.
WEFT_INLINE Vector exponentiate(local Vector* scores, float scale, float* row_max,
                                Vector* row_sum) {
  Vector tops = *row_max;
  for (uint v = 0; v < BLOCK_VECTORS; ++v) tops = higher(tops, scores[v]);
  const float before = *row_max;
  for (uint width = VECTOR_WIDTH; width > 1; width /= 2)
    tops = higher((Vector)(tops.even, tops.even), (Vector)(tops.odd, tops.odd));
  *row_max = tops.s0;

  const Vector rescale = power_of_two((before - *row_max) * scale);
  *row_sum *= rescale;
  for (uint v = 0; v < BLOCK_VECTORS; ++v) {
    scores[v] = power_of_two((scores[v] - *row_max) * scale);
    *row_sum += scores[v];
  }
  return rescale;
}

// To the accumulators of PASS_ROWS rows.
WEFT_INLINE void add_block(local Vector* accumulators, const Vector* rescale,
                           const local float* weights, const KeyBlock* values,
                           const KeyBlock* ahead, uint vectors) {
  for (uint first = 0; first < vectors; first += CHAINS) {
    Vector added[PASS_ROWS][CHAINS];
    EACH(row, PASS_ROWS) EACH(i, CHAINS) added[row][i] = 0;
    UNROLL(1) for (uint key = 0; key < BLOCK_KEYS; ++key) {
      EACH(i, CHAINS) {
        const uint v = min(first + i, vectors - 1);
        fetch_vector(ahead, key, v);
        const Vector part = vector_in(values, key, v);
        EACH(row, PASS_ROWS) added[row][i] += weights[row * BLOCK_KEYS + key] * part;
      }
    }
    EACH(row, PASS_ROWS) EACH(i, CHAINS) {
      local Vector* sum = accumulators + row * vectors + first + i;
      if (first + i < vectors) *sum = *sum * rescale[row] + added[row][i];
    }
  }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void attention_cpu_few_rows(
    JOB_PARAMETERS, local Vector* room) {
  WEFT_ONE_WIDE();
  const Job job = JOB;
  const Task task = find_task(&job, get_group_id(0), TILE_ROWS);
  const uint vectors = row_vectors(&job);
  local Vector* queries = room;
  local Vector* accumulators = queries + TILE_ROWS * vectors;
  local Vector* scores = accumulators + TILE_ROWS * vectors;

  float row_max[TILE_ROWS];
  Vector row_sum[TILE_ROWS];
  // The last live row stands in for those that fill up its pass.
  const uint rows = WEFT_CEIL_DIV(task.rows, PASS_ROWS) * PASS_ROWS;
  for (uint row = 0; row < rows; ++row) {
    copy_query_row(&job, query_row(&job, &task, row), job.q.strides.column,
                   queries + row * vectors);
    for (uint v = 0; v < vectors; ++v) accumulators[row * vectors + v] = 0;
    row_max[row] = NO_SCORE;
    row_sum[row] = 0;
  }

  const KeyTiles tiles = key_tiles_of(&job, &task, BLOCK_KEYS);
  for (uint key = skip_hidden_tiles(&tiles, task.first_key); key < task.end_key;
       key = next_tile(&tiles, key)) {
    const KeyBlock keys = key_block(&job, &task, &job.k, key);
    const KeyBlock values = key_block(&job, &task, &job.v, key);
    const KeyBlock next_keys = key_block(&job, &task, &job.k, key + BLOCK_KEYS);
    for (uint top = 0; top < task.live_rows; top += PASS_ROWS) {
      score_block(queries + top * vectors, &keys, &values, vectors, scores);
      Vector rescale[PASS_ROWS];
      for (uint i = 0; i < PASS_ROWS; ++i) {
        local Vector* own = scores + i * BLOCK_VECTORS;
        mask_block(&job, &task, &tiles, live_row(&task, top + i), key, (local float*)own);
        rescale[i] = exponentiate(own, job.scale, row_max + top + i, row_sum + top + i);
      }
      add_block(accumulators + top * vectors, rescale, (local float*)scores, &values, &next_keys,
                vectors);
    }
  }

  for (uint row = 0; row < task.rows; ++row) {
    const Ending ending =
        end_row(&job, &task, row, row_max[row], ADD_COMPONENTS(row_sum[row]), true);
    for (uint column = 0; column < job.sizes.head_dim; ++column)
      store_sum(&job, &ending, column, ((local float*)(accumulators + row * vectors))[column]);
  }
}
