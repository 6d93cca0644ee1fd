// Attention on a CPU for a few rows, such as one query over a long cache. A group is one work-item,
// and does one task (task.cl).
//
// Vectors run along the head for the products, and along the keys for the softmax. Each block of k
// and v is read from memory once, and serves all of the tile's rows from the cache.

#include <weft/common/work_group.cl>

#include "cpu_rows.cl"

#define BLOCK_VECTORS (BLOCK_KEYS / VECTOR_WIDTH)
// How many sums are under way at once, to cover the latency of a multiply-add.
#define CHAINS 4

WEFT_INLINE float4 add_down_to_four(Vector x) {
#if VECTOR_WIDTH == 16
  return (x.lo + x.hi).lo + (x.lo + x.hi).hi;
#elif VECTOR_WIDTH == 8
  return x.lo + x.hi;
#else
  return x;
#endif
}

// The sum of each vector's components.
WEFT_INLINE float4 add_components(const Vector x[CHAINS]) {
  const float8 first = (float8)(add_down_to_four(x[0]), add_down_to_four(x[1]));
  const float8 second = (float8)(add_down_to_four(x[2]), add_down_to_four(x[3]));
  const float8 pairs = (float8)(first.even + first.odd, second.even + second.odd);
  return pairs.even + pairs.odd;
}

WEFT_INLINE void score_block(const local Vector* query, const local Vector* block, uint vectors,
                             local float* scores) {
  for (uint key = 0; key < BLOCK_KEYS; key += CHAINS) {
    Vector products[CHAINS];
    EACH(i, CHAINS) products[i] = 0;
    for (uint v = 0; v < vectors; ++v)
      EACH(i, CHAINS) products[i] += query[v] * block[(key + i) * vectors + v];
    vstore4(add_components(products), 0, scores + key);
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
  EACH(component, VECTOR_WIDTH)* row_max = max(*row_max, ((float*)&tops)[component]);

  const Vector rescale = power_of_two((before - *row_max) * scale);
  *row_sum *= rescale;
  for (uint v = 0; v < BLOCK_VECTORS; ++v) {
    scores[v] = power_of_two((scores[v] - *row_max) * scale);
    *row_sum += scores[v];
  }
  return rescale;
}

WEFT_INLINE void add_block(local Vector* accumulators, Vector rescale, const local float* weights,
                           const local Vector* block, uint vectors) {
  for (uint v = 0; v < vectors; ++v) {
    Vector added[CHAINS];
    EACH(i, CHAINS) added[i] = 0;
    for (uint key = 0; key < BLOCK_KEYS; key += CHAINS)
      EACH(i, CHAINS) added[i] += weights[key + i] * block[(key + i) * vectors + v];
    accumulators[v] = accumulators[v] * rescale + ((added[0] + added[1]) + (added[2] + added[3]));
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
  local Vector* block = scores + TILE_ROWS * BLOCK_VECTORS;

  float row_max[TILE_ROWS];
  Vector row_sum[TILE_ROWS], rescale[TILE_ROWS];
  for (uint row = 0; row < task.rows; ++row) {
    copy_query_row(&job, query_row(&job, &task, row), job.q.strides.column,
                   queries + row * vectors);
    for (uint v = 0; v < vectors; ++v) accumulators[row * vectors + v] = 0;
    row_max[row] = NO_SCORE;
    row_sum[row] = 0;
  }

  const KeyTiles tiles = key_tiles_of(&job, &task, BLOCK_KEYS);
  for (uint key = skip_hidden_tiles(&tiles, task.first_key); key < task.end_key;
       key = next_tile(&tiles, key)) {
    copy_block(&job, &task, &job.k, key, BLOCK_KEYS, block);
    for (uint row = 0; row < task.live_rows; ++row) {
      local float* own = (local float*)scores + row * BLOCK_KEYS;
      score_block(queries + row * vectors, block, vectors, own);
      mask_block(&job, &task, &tiles, row, key, own);
      rescale[row] = exponentiate((local Vector*)own, job.scale, row_max + row, row_sum + row);
    }
    copy_block(&job, &task, &job.v, key, BLOCK_KEYS, block);
    for (uint row = 0; row < task.live_rows; ++row) {
      add_block(accumulators + row * vectors, rescale[row], (local float*)scores + row * BLOCK_KEYS,
                block, vectors);
    }
  }

  for (uint row = 0; row < task.rows; ++row) {
    float whole = 0;
    for (uint component = 0; component < VECTOR_WIDTH; ++component)
      whole += ((float*)(row_sum + row))[component];
    const Ending ending = end_row(&job, &task, row, row_max[row], whole, true);
    for (uint column = 0; column < job.sizes.head_dim; ++column)
      store_sum(&job, &ending, column, ((local float*)(accumulators + row * vectors))[column]);
  }
}
