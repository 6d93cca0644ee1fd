// Where a task's finished rows go: to out, or with the keys in several splits, to records for
// join.cl. A record is the row max, the row sum, and the row's `head_dim` accumulators.
#pragma once

#include "task.cl"

#define RECORD_HEAD 2

WEFT_INLINE bool is_split(const Job* job, const Task* task) {
  return (HAS_BOUNDS ? task->splits : job->sizes.splits) > 1;
}

WEFT_INLINE global float* partial_record(const Job* job, const Task* task, uint row) {
  const ulong number =
      (ulong)task->stack * job->sizes.bundle * job->sizes.queries + task->first_row + row;
  return job->partials +
         (number * job->sizes.splits + task->split) * (RECORD_HEAD + job->sizes.head_dim);
}

// What a row's sums are multiplied by in the end. It is 0 for one that saw no key.
WEFT_INLINE float normaliser(float row_sum) {
  return row_sum == 0 ? 0.0f : 1 / row_sum;
}

// The sums of padding may be anything.
WEFT_INLINE float normalised(float sum, float factor) {
  return HAS_BOUNDS && factor == 0 ? 0.0f : sum * factor;
}

typedef struct {
  bool is_split;
  global Stored* out;
  global float* record;
  float factor;
} Ending;

// Of the work-items that share a row, one must be its leader.
WEFT_INLINE Ending end_row(const Job* job, const Task* task, uint row, float row_max, float row_sum,
                           bool is_leader) {
  if (HAS_BOUNDS && row >= task->live_rows) row_max = NO_SCORE, row_sum = 0;
  Ending ending = {is_split(job, task), out_row(job, task, row), job->partials,
                   normaliser(row_sum)};
  if (ending.is_split) {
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
  if (ending->is_split) {
    ending->record[RECORD_HEAD + column] = sum;
  } else {
    WEFT_STORE(TYPE, ending->out + column * job->out.strides.column,
               normalised(sum, ending->factor));
  }
}
