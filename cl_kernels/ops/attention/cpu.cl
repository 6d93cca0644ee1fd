// Attention on a CPU. A group is one work-item, and does one task (task.cl).
//
// Vectors run across the tile's TILE_ROWS rows: its queries, scores and sums are held transposed, a
// Line for each column or key. So the softmax never looks across a vector, and both products are
// the same loop, in which single numbers of k or v multiply Lines.

#include <weft/common/work_group.cl>

#include "cpu_rows.cl"

#define TILE_VECTORS (TILE_ROWS / VECTOR_WIDTH)
// How many Lines of a product stay in registers.
#define STRIP 4

typedef Vector Line[TILE_VECTORS];

// strip[i] += numbers[i * across + step * along] * lines[step], over all steps.
WEFT_INLINE void multiply(Line strip[STRIP], const local float* numbers, size_t across,
                          size_t along, const local Line* lines, size_t steps) {
#pragma unroll 2
  for (size_t step = 0; step < steps; ++step) {
    EACH(i, STRIP) {
      const float number = numbers[i * across + step * along];
      EACH(v, TILE_VECTORS) strip[i][v] += number * lines[step][v];
    }
  }
}

// Rows beyond the task's live ones repeat the last. `spare` has room for one.
WEFT_INLINE void transpose_queries(const Job* job, const Task* task, local Line* queries,
                                   local Vector* spare) {
  for (uint row = 0; row < TILE_ROWS; ++row) {
    if (row < task->live_rows)
      copy_query_row(job, query_row(job, task, row), job->q.strides.column, spare);
    for (uint column = 0; column < job->sizes.head_dim; ++column)
      ((local float*)queries[column])[row] = ((local float*)spare)[column];
  }
}

WEFT_INLINE void transpose_addends(const Job* job, const Task* task, uint first_key, uint keys,
                                   local Line* addends) {
  for (uint row = 0; row < TILE_ROWS; ++row) {
    const AddendRow from = addend_row(job, task, row);
    for (uint key = 0; key < keys; ++key)
      ((local float*)addends[key])[row] = addend_at(job, task, from, first_key + key);
  }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void attention_cpu(JOB_PARAMETERS,
                                                                         local Vector* room) {
  WEFT_ONE_WIDE();
  const Job job = JOB;
  const Task task = find_task(&job, get_group_id(0), TILE_ROWS);
  const uint pitch = row_vectors(&job) * VECTOR_WIDTH;
  local Line* queries = (local Line*)room;
  local Line* accumulators = queries + pitch;
  local Line* scores = accumulators + pitch;
  local Vector* block = room + (2 * pitch + BLOCK_KEYS) * TILE_VECTORS;

  if (task.first_key < task.end_key) transpose_queries(&job, &task, queries, block);
  for (uint column = 0; column < pitch; ++column) EACH(v, TILE_VECTORS) accumulators[column][v] = 0;
  Counts window_start[TILE_VECTORS], end_key[TILE_VECTORS];
  for (uint row = 0; row < TILE_ROWS; ++row) {
    ((uint*)window_start)[row] = first_key_of(&job, &task, row);
    ((uint*)end_key)[row] = end_key_of(&job, &task, row);
  }
  Line row_max, row_sum;
  EACH(v, TILE_VECTORS) row_max[v] = NO_SCORE, row_sum[v] = 0;

  const KeyTiles tiles = key_tiles_of(&job, &task, BLOCK_KEYS);
  for (uint first_key = skip_hidden_tiles(&tiles, task.first_key); first_key < task.end_key;
       first_key = next_tile(&tiles, first_key)) {
    const uint keys = min(task.end_key - first_key, (uint)BLOCK_KEYS);
    Line before;
    EACH(v, TILE_VECTORS) before[v] = row_max[v];

    const uint strip_keys = WEFT_CEIL_DIV(keys, STRIP) * STRIP;
    const bool adds = has_addends(&tiles, first_key);
    if (adds) transpose_addends(&job, &task, first_key, strip_keys, scores);
    copy_block(&job, &task, &job.k, first_key, strip_keys, block);
    for (uint key = 0; key < keys; key += STRIP) {
      Line strip[STRIP];
      EACH(i, STRIP) EACH(v, TILE_VECTORS) strip[i][v] = 0;
      multiply(strip, (local float*)block + key * pitch, pitch, 1, queries, job.sizes.head_dim);
      EACH(i, STRIP) EACH(v, TILE_VECTORS) {
        Vector score = adds ? WITH_ADDEND(&job, strip[i][v], scores[key + i][v]) : strip[i][v];
        score = first_key + key + i < end_key[v] ? score : MASKED;
        if (HAS_BOUNDS) score = first_key + key + i >= window_start[v] ? score : MASKED;
        row_max[v] = higher(row_max[v], score);
        scores[key + i][v] = score;
      }
    }

    Line rescale, added;
    EACH(v, TILE_VECTORS) added[v] = 0;
    for (uint key = 0; key < keys; ++key) {
      EACH(v, TILE_VECTORS) {
        scores[key][v] = power_of_two((scores[key][v] - row_max[v]) * job.scale);
        added[v] += scores[key][v];
      }
    }
    EACH(v, TILE_VECTORS) {
      rescale[v] = power_of_two((before[v] - row_max[v]) * job.scale);
      row_sum[v] = row_sum[v] * rescale[v] + added[v];
    }

    copy_block(&job, &task, &job.v, first_key, keys, block);
    for (uint column = 0; column < job.sizes.head_dim; column += STRIP) {
      Line strip[STRIP];
      EACH(i, STRIP) EACH(v, TILE_VECTORS) strip[i][v] = 0;
      multiply(strip, (local float*)block + column, 1, pitch, scores, keys);
      EACH(i, STRIP) EACH(v, TILE_VECTORS) {
        accumulators[column + i][v] = accumulators[column + i][v] * rescale[v] + strip[i][v];
      }
    }
  }

  for (uint row = 0; row < task.rows; ++row) {
    const Ending ending =
        end_row(&job, &task, row, ((float*)row_max)[row], ((float*)row_sum)[row], true);
    for (uint column = 0; column < job.sizes.head_dim; ++column)
      store_sum(&job, &ending, column, ((local float*)accumulators[column])[row]);
  }
}
