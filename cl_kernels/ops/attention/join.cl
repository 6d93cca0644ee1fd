// Joins the records that tasks left for the parts of a row's keys. A work-item makes one element.

#include <weft/common/compensated.cl>

#include "task.cl"

kernel void attention_join(JOB_PARAMETERS) {
  const Job job = JOB_FROM_PARAMETERS;
  const uint stack_rows = job.queries * job.bundle;
  const size_t item = get_global_id(0);
  uint number = item / job.depth;
  const uint column = (uint)item - number * job.depth;
  if (number >= job.stacks * stack_rows) return;

  Task task = {0};
  const uint row = take_digit(&number, stack_rows);
  place_stack(&job, &task, number);
  const global float* records = partial_record(&job, &task, row);
  const uint pitch = RECORD_HEAD + job.depth;

  float highest = NO_SCORE;
#pragma unroll 4
  for (uint part = 0; part < job.parts; ++part) highest = fmax(highest, records[part * pitch]);
  // The total and the sum.
  float2 sums = 0, excess = 0;
#pragma unroll 4
  for (uint part = 0; part < job.parts; ++part) {
    const global float* record = records + part * pitch;
    const float shrink = exp2((record[0] - highest) * job.scale);
    WEFT_ADD_COMPENSATED(float2, sums, excess,
                         shrink * (float2)(record[1], record[RECORD_HEAD + column]));
  }
  global Stored* to = job.out.first + row_offset(&job, &job.out, &task, row);
  WEFT_STORE(TYPE, to + column * job.out.column_stride, sums.y * normaliser(sums.x));
}
