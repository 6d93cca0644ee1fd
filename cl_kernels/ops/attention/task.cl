// What every attention kernel is given, how it finds its share, and where its results go.
//
// A *stack* is the rows of `bundle` query heads that use one key head, taken query by query, so
// that one pass over the keys serves them all. A *task* is a tile of a stack's rows against the
// keys that they see, or against one split of those (split-K).
//
// The kernels use the online softmax. Each walks along the keys, and keeps three things for each
// row: the row max so far, the row sum of the weights 2^(scale * (score - row_max)), and
// accumulators of the values so weighted. When the row max rises, the other two are rescaled to
// match. So no weight overflows, and no row of scores is ever held whole.
//
// Defines: TYPE.
#pragma once

#include <weft/common/vectors.cl>

// KEEP_LOOPS is for devices that would take seconds to compile the unrolled form.
#define PRAGMA(text) _Pragma(#text)
#if KEEP_LOOPS
#define UNROLL(times) PRAGMA(unroll 1)
#else
#define UNROLL(times) PRAGMA(unroll times)
#endif
#define EACH(index, count) UNROLL() for (uint index = 0; index < (count); ++index)

// The score of a key that is not seen, and the row max before any is. The latter is finite so
// that their difference is not NaN.
#define MASKED (-WEFT_INFINITY)
#define NO_SCORE (-FLT_MAX)

typedef WEFT_STORED(TYPE) Stored;

typedef struct {
  ulong batch, head, row, column;
} TensorStrides;

typedef struct {
  global Stored* first;
  TensorStrides strides;
} Tensor;

typedef struct {
  long causal_offset;  // Query i sees the first i + causal_offset keys.
  uint heads, gqa_group, queries, keys, head_dim;
  uint bundle, stacks, section_stacks, row_tiles, splits, split_keys, tasks;
} JobSizes;

typedef struct {
  Tensor q, k, v, out;
  global float* partials;
  JobSizes sizes;
  float scale;
} Job;

// A kernel starts with `const Job job = JOB`.
// clang-format off
#define TENSOR_PARAMETERS(name) \
  global Stored* name, ulong name##_offset, TensorStrides name##_strides
#define JOB_PARAMETERS                                                                      \
  TENSOR_PARAMETERS(q), TENSOR_PARAMETERS(k), TENSOR_PARAMETERS(v), TENSOR_PARAMETERS(out), \
  global float* partials, JobSizes sizes, float scale

#define TENSOR(name) {name + name##_offset, name##_strides}
#define JOB {TENSOR(q), TENSOR(k), TENSOR(v), TENSOR(out), partials, sizes, scale}
// clang-format on

typedef struct {
  uint stack, batch, first_head, key_head;
  uint first_row, rows;  // Of the stack. Functions here count rows from `first_row`.
  uint split, first_key, end_key;
} Task;

// Divides `*number` and gives the remainder. The `min` keeps LLVM from seeing a `%`, which it would
// join to the division with a `freeze` that Oclgrind cannot check.
WEFT_INLINE uint take_digit(uint* number, uint base) {
  const uint whole = *number;
  *number = whole / base;
  return whole - min(*number * base, whole);
}

// The end of the task's keys that a row sees. It may lie before their start.
WEFT_INLINE uint end_key_of(const Job* job, const Task* task, uint row) {
  const long query = (task->first_row + row) / job->sizes.bundle;
  return (uint)clamp(query + job->sizes.causal_offset, 0L, (long)task->end_key);
}

WEFT_INLINE void place_stack(const Job* job, Task* task, uint stack) {
  task->stack = stack;
  task->batch = stack * job->sizes.bundle;
  task->first_head = take_digit(&task->batch, job->sizes.heads);
  task->key_head = task->first_head / job->sizes.gqa_group;
}

// Tasks come a section at a time: a few stacks whose keys fit in the cache together. Within one,
// the last rows come first, since they see the most keys and short tasks even out the finish.
WEFT_INLINE Task find_task(const Job* job, uint number, uint tile_rows) {
  Task task;
  task.split = take_digit(&number, job->sizes.splits);
  uint in_section = take_digit(&number, job->sizes.section_stacks * job->sizes.row_tiles);
  const uint first_stack = number * job->sizes.section_stacks;
  const uint stacks = min(job->sizes.section_stacks, job->sizes.stacks - first_stack);
  place_stack(job, &task, first_stack + take_digit(&in_section, stacks));

  task.first_row = (job->sizes.row_tiles - 1 - in_section) * tile_rows;
  task.rows = min(tile_rows, job->sizes.queries * job->sizes.bundle - task.first_row);
  task.first_key = task.split * job->sizes.split_keys;
  task.end_key = min(task.first_key + job->sizes.split_keys, job->sizes.keys);
  task.end_key = max(end_key_of(job, &task, task.rows - 1), task.first_key);
  return task;
}

// Where a row starts in q or out.
WEFT_INLINE ulong row_offset(const Job* job, const Tensor* tensor, const Task* task, uint row) {
  uint query = task->first_row + row;
  const uint head = task->first_head + take_digit(&query, job->sizes.bundle);
  return task->batch * tensor->strides.batch + head * tensor->strides.head +
         query * tensor->strides.row;
}

// The start of a key's row in k or v.
WEFT_INLINE const global Stored* key_row(const Tensor* tensor, const Task* task, uint key) {
  return tensor->first +
         (task->batch * tensor->strides.batch + task->key_head * tensor->strides.head) +
         key * tensor->strides.row;
}

// With the keys in several splits, each leaves a record for join.cl: the row max, the row
// sum, and the row's `head_dim` accumulators.
#define RECORD_HEAD 2

WEFT_INLINE global float* partial_record(const Job* job, const Task* task, uint row) {
  const ulong number =
      (ulong)task->stack * job->sizes.bundle * job->sizes.queries + task->first_row + row;
  return job->partials +
         (number * job->sizes.splits + task->split) * (RECORD_HEAD + job->sizes.head_dim);
}

// What a row's sums are multiplied by in the end. One that saw no key gives zeros.
WEFT_INLINE float normaliser(float row_sum) {
  return row_sum == 0 ? 0.0f : 1 / row_sum;
}

// Where a finished row goes: to out, or else to its record.
typedef struct {
  global Stored* out;
  global float* record;
  float factor;
} Ending;

// Of the work-items that share a row, one must be its leader.
WEFT_INLINE Ending end_row(const Job* job, const Task* task, uint row, float row_max, float row_sum,
                           bool is_leader) {
  Ending ending = {job->out.first + row_offset(job, &job->out, task, row), job->partials,
                   normaliser(row_sum)};
  if (job->sizes.splits > 1) {
    ending.record = partial_record(job, task, row);
    if (is_leader) {
      ending.record[0] = row_max;
      ending.record[1] = row_sum;
    }
  }
  return ending;
}

WEFT_INLINE void store_sum(const Job* job, const Ending* ending, uint column, float sum) {
  if (column >= job->sizes.head_dim) return;
  if (job->sizes.splits > 1) {
    ending->record[RECORD_HEAD + column] = sum;
  } else {
    WEFT_STORE(TYPE, ending->out + column * job->out.strides.column, sum * ending->factor);
  }
}
