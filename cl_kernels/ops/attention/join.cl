// Joins the records that tasks left for the splits of a row's keys. A work-item makes one element.

#include <weft/common/compensated.cl>

#include "ending.cl"

kernel void attention_join(JOB_PARAMETERS) {
  const Job job = JOB;
  const size_t item = get_global_id(0);
  uint row = item / job.sizes.head_dim;
  const uint column = (uint)item - row * job.sizes.head_dim;
  if (row >= job.sizes.stacks * job.sizes.queries * job.sizes.bundle) return;

  const Task task = find_row(&job, &row);
  if (!is_split(&job, &task)) return;
  const global float* records = partial_record(&job, &task, row);
  const uint pitch = RECORD_HEAD + job.sizes.head_dim;

  float row_max = NO_SCORE;
#pragma unroll 4
  for (uint split = 0; split < task.splits; ++split)
    row_max = fmax(row_max, records[split * pitch]);
  // The row sum and the accumulator.
  float2 sums = 0, excess = 0;
#pragma unroll 4
  for (uint split = 0; split < task.splits; ++split) {
    const global float* record = records + split * pitch;
    const float rescale = exp2((record[0] - row_max) * job.scale);
    WEFT_ADD_COMPENSATED(float2, sums, excess,
                         rescale * (float2)(record[1], record[RECORD_HEAD + column]));
  }
  WEFT_STORE(TYPE, out_row(&job, &task, row) + column * job.out.strides.column,
             normalised(sums.y, normaliser(sums.x)));
}
