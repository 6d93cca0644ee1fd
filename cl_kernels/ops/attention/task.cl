// How an attention kernel finds its share of the job.
//
// A *stack* is the rows of `bundle` query heads that use one key head, taken query by query, so
// that one pass over the keys serves them all. A *task* is a tile of a stack's rows against the
// keys that they see, or against one split of those (split-K). Rows past their sequence's length
// are *padding*: they go along as copies of its last, and end as zeros.
//
// The kernels use the online softmax. Each walks along the keys, and keeps three things for each
// row: the row max so far, the row sum of the weights 2^(scale * (score - row_max)), and
// accumulators of the values so weighted. When the row max rises, the other two are rescaled to
// match. So no weight overflows, and no row of scores is ever held whole.
#pragma once

#include "job.cl"

// The score of a key that is not seen, and the row max before any is. The latter is finite so
// that their difference is not NaN.
#define MASKED (-WEFT_INFINITY)
#define NO_SCORE (-FLT_MAX)

typedef struct {
  uint stack, batch, first_head, key_head;
  uint queries, keys;  // The sequence's own lengths.
  // Of the stack. Functions here count rows from `first_row`. The live ones come before any
  // padding. A split that is not needed has no rows at all.
  uint first_row, rows, live_rows;
  uint split, splits, first_key, end_key;
} Task;

// Divides `*number` and gives the remainder. The `min` keeps LLVM from seeing a `%`, which it would
// join to the division with a `freeze` that Oclgrind cannot check.
WEFT_INLINE uint take_digit(uint* number, uint base) {
  const uint whole = *number;
  *number = whole / base;
  return whole - min(*number * base, whole);
}

// The row whose inputs stand in for this one's.
WEFT_INLINE uint live_row(const Task* task, uint row) {
  return min(row, sub_sat(task->live_rows, 1u));
}

// How far a row's position lies before its sequence's last key.
WEFT_INLINE uint distance_to_last(const Job* job, const Task* task, uint row) {
  return sub_sat(task->queries, (task->first_row + row) / job->sizes.bundle + 1);
}

// The start of a row's window, and the end of the task's keys that it sees. Either may lie before
// the task's first key.
WEFT_INLINE uint first_key_of(const Job* job, const Task* task, uint row) {
  if (!HAS_BOUNDS) return 0;
  return sub_sat(task->keys, add_sat(distance_to_last(job, task, row), job->sizes.window));
}

WEFT_INLINE uint end_key_of(const Job* job, const Task* task, uint row) {
  const uint unseen = sub_sat(distance_to_last(job, task, row), job->sizes.lookahead);
  return min(sub_sat(task->keys, unseen), task->end_key);
}

// With bounds, only the device knows which keys a tile sees. It shares those evenly, among as many
// splits as get `split_keys` or more.
WEFT_INLINE void share_keys(const Job* job, Task* task) {
  task->end_key = HAS_BOUNDS && task->live_rows == 0 ? 0 : task->keys;
  const uint end = end_key_of(job, task, sub_sat(task->live_rows, 1u));
  const uint first = min(first_key_of(job, task, 0), end);
  uint share = job->sizes.split_keys;
  task->splits = job->sizes.splits;
  if (HAS_BOUNDS) {
    share = max(share, WEFT_CEIL_DIV(end - first, task->splits));
    share = WEFT_CEIL_DIV(share, job->sizes.tile_keys) * job->sizes.tile_keys;
    task->splits = max(WEFT_CEIL_DIV(end - first, share), 1u);
    if (task->split >= task->splits) task->rows = task->live_rows = 0;
  }
  task->first_key = min(first + task->split * share, end);
  task->end_key = task->first_key + min(share, end - task->first_key);
}

WEFT_INLINE Task make_task(const Job* job, uint stack, uint row_tile, uint tile_rows, uint split) {
  Task task;
  task.stack = stack;
  task.batch = stack * job->sizes.bundle;
  task.first_head = take_digit(&task.batch, job->sizes.heads);
  task.key_head = task.first_head / job->sizes.gqa_group;
  task.queries = length_of(&job->query_lengths, task.batch, job->sizes.queries);
  task.keys = length_of(&job->key_lengths, task.batch, job->sizes.keys);
  task.first_row = row_tile * tile_rows;
  task.rows = min(tile_rows, job->sizes.queries * job->sizes.bundle - task.first_row);
  const uint live_rows = sub_sat(task.queries * job->sizes.bundle, task.first_row);
  task.live_rows = HAS_BOUNDS ? min(live_rows, task.rows) : task.rows;
  task.split = split;
  share_keys(job, &task);
  return task;
}

// The first so many row tiles of some consecutive stacks.
typedef struct {
  uint first_stack, stacks, row_tiles;
} TaskRange;

// Tasks come a section at a time: a few stacks whose keys fit in the cache together. Within one,
// the last rows come first, since they see the most keys and short tasks even out the finish.
WEFT_INLINE Task find_task_in(const Job* job, TaskRange range, uint number, uint tile_rows) {
  const uint split = take_digit(&number, job->sizes.splits);
  uint in_section = take_digit(&number, job->sizes.section_stacks * range.row_tiles);
  const uint passed = number * job->sizes.section_stacks;
  const uint stacks = min(job->sizes.section_stacks, range.stacks - passed);
  const uint stack = range.first_stack + passed + take_digit(&in_section, stacks);
  return make_task(job, stack, range.row_tiles - 1 - in_section, tile_rows, split);
}

WEFT_INLINE TaskRange all_tasks(const Job* job) {
  const TaskRange range = {0, job->sizes.stacks, job->sizes.row_tiles};
  return range;
}

WEFT_INLINE Task find_task(const Job* job, uint number, uint tile_rows) {
  return find_task_in(job, all_tasks(job), number, tile_rows);
}

// The first task that has a row of the job. `*row` counts through all stacks, and then in the task.
WEFT_INLINE Task find_row(const Job* job, uint* row) {
  uint stack = *row;
  uint row_tile = take_digit(&stack, job->sizes.queries * job->sizes.bundle);
  *row = take_digit(&row_tile, job->sizes.tile_rows);
  return make_task(job, stack, row_tile, job->sizes.tile_rows, 0);
}

// Where a row starts in q, out, the mask or the bias.
WEFT_INLINE ulong row_offset(const Job* job, const Tensor* tensor, const Task* task, uint row) {
  uint query = task->first_row + row;
  const uint head = task->first_head + take_digit(&query, job->sizes.bundle);
  return task->batch * tensor->strides.batch + head * tensor->strides.head +
         query * tensor->strides.row;
}

WEFT_INLINE const global Stored* query_row(const Job* job, const Task* task, uint row) {
  return (const global Stored*)job->q.first + row_offset(job, &job->q, task, live_row(task, row));
}

WEFT_INLINE global Stored* out_row(const Job* job, const Task* task, uint row) {
  return (global Stored*)job->out.first + row_offset(job, &job->out, task, row);
}

// The start of a key's row in k or v.
WEFT_INLINE const global StoredKey* key_row(const Tensor* tensor, const Task* task, uint key) {
  return (const global StoredKey*)tensor->first +
         (task->batch * tensor->strides.batch + task->key_head * tensor->strides.head) +
         key * tensor->strides.row;
}
