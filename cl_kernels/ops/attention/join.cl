// Joins the records that tasks left for the splits of a row's keys. A work-item makes one element.

#include <weft/common/compensated.cl>

#include "task.cl"

kernel void attention_join(JOB_PARAMETERS) {
  const Job job = JOB;
  const uint stack_rows = job.sizes.queries * job.sizes.bundle;
  const size_t item = get_global_id(0);
  uint number = item / job.sizes.head_dim;
  const uint column = (uint)item - number * job.sizes.head_dim;
  if (number >= job.sizes.stacks * stack_rows) return;

  Task task = {0};
  const uint row = take_digit(&number, stack_rows);
  place_stack(&job, &task, number);
  const global float* records = partial_record(&job, &task, row);
  const uint pitch = RECORD_HEAD + job.sizes.head_dim;

  float row_max = NO_SCORE;
#pragma unroll 4
  for (uint split = 0; split < job.sizes.splits; ++split)
    row_max = fmax(row_max, records[split * pitch]);
  // The row sum and the accumulator.
  float2 sums = 0, excess = 0;
#pragma unroll 4
  for (uint split = 0; split < job.sizes.splits; ++split) {
    const global float* record = records + split * pitch;
    const float rescale = exp2((record[0] - row_max) * job.scale);
    WEFT_ADD_COMPENSATED(float2, sums, excess,
                         rescale * (float2)(record[1], record[RECORD_HEAD + column]));
  }
  global Stored* to = job.out.first + row_offset(&job, &job.out, &task, row);
  WEFT_STORE(TYPE, to + column * job.out.strides.column, sums.y * normaliser(sums.x));
}
