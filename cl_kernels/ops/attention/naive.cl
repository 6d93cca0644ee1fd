// What the three-step variant needs besides GEMM and softmax. A work-item takes one element, and
// each head is one task (task.cl).

#include "masks.cl"

// The scores are already scaled.
kernel void attention_mask(JOB_PARAMETERS, global float* scores, ulong count) {
  const Job job = JOB;
  const size_t i = get_global_id(0);
  if (i >= count) return;
  uint row = i / job.sizes.keys;
  const uint key = (uint)i - row * job.sizes.keys;
  const Task task = find_row(&job, &row);
  const bool is_seen = row < task.live_rows && key >= first_key_of(&job, &task, row) &&
                       key < end_key_of(&job, &task, row);
  const float addend = is_seen ? addend_at(&job, &task, addend_row(&job, &task, row), key) : MASKED;
  scores[i] = addend == MASKED ? MASKED : scores[i] + addend;
}

// Packs v, with zeros for the keys that lie beyond the bounds of all queries.
kernel void attention_copy_values(JOB_PARAMETERS, global StoredKey* copy, ulong count) {
  const Job job = JOB;
  const size_t i = get_global_id(0);
  if (i >= count) return;
  const size_t row = i / job.sizes.head_dim;
  const uint column = (uint)i - (uint)row * job.sizes.head_dim;
  const uint key_head = row / job.sizes.keys;
  const uint key = (uint)row - key_head * job.sizes.keys;
  const Task task = make_task(&job, key_head * job.sizes.gqa_group, 0, job.sizes.queries, 0);
  const bool is_seen = key >= task.first_key && key < task.end_key;
  copy[i] = is_seen ? key_row(&job.v, &task, key)[column * job.v.strides.column] : 0;
}

kernel void attention_round(const global float* weights, global Stored* rounded, ulong count) {
  const size_t i = get_global_id(0);
  if (i < count) WEFT_STORE(TYPE, rounded + i, weights[i]);
}
