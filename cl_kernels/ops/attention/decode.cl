// Attention for a few queries over a short cache, in one launch and with little latency. A group
// does one row against all of its keys (task.cl).
//
// It is cut into teams that each run the online softmax over keys of their own, TEAM_KEYS to a
// tile. A work-item owns one pack of the head's columns, which it reads straight into registers, a
// tile ahead. In the end the teams' results are joined in local memory.
//
// Defines: GROUP_SIZE and HEAD_DIM, powers of two. Rows are whole, aligned packs.

#include "ending.cl"
#include "masks.cl"

#define PACK WEFT_PACK(KEY_TYPE)
#define TEAM_SIZE (HEAD_DIM / PACK)
#define TEAMS (GROUP_SIZE / TEAM_SIZE)
#define TEAM_KEYS 8
// The padding spreads a team's reads over the banks.
#define PITCH (GROUP_SIZE + 4)

#if WEFT_BYTES(TYPE) == 2
#define power_of_two native_exp2
#else
#define power_of_two exp2
#endif

typedef WEFT_VECTOR(KEY_TYPE, PACK) Pack;

// What the online softmax has for one column.
typedef struct {
  float row_max, row_sum, sum;
} Partial;

// A work-item's packs of k or v, for its team's keys from `key` on, if it has any. The task's last
// stands in for those beyond it.
WEFT_INLINE void load_packs(uint4 packs[TEAM_KEYS], const Task* task, const Tensor* from, uint key,
                            uint column) {
  if (key >= task->end_key) return;
  const global StoredKey* row = key_row(from, task, key) + column;
  EACH(i, TEAM_KEYS) {
    packs[i] = *(const global uint4*)row;
    if (key + i + 1 < task->end_key) row += from->strides.row;
  }
}

WEFT_INLINE Pack widened(uint4 pack) {
  return WEFT_WIDEN(KEY_TYPE, PACK, WEFT_AS_PACK(KEY_TYPE)(pack));
}

WEFT_INLINE Pack load_query(const global Stored* from) {
#if WEFT_PACK(TYPE) == PACK
  return WEFT_LOAD_PACK(TYPE, from);
#else
  return WEFT_LOAD_VECTOR(TYPE, PACK, from);
#endif
}

WEFT_INLINE float dot_packs(Pack a, Pack b) {
  float sum = 0;
  EACH(i, PACK) sum += ((const float*)&a)[i] * ((const float*)&b)[i];
  return sum;
}

// Joins `count` partial results. `states` has their row maxima and row sums.
WEFT_INLINE Partial join(const local float2* states, const local float* sums, uint count,
                         float scale) {
  Partial all = {NO_SCORE, 0, 0};
  EACH(i, count) all.row_max = fmax(all.row_max, states[i].x);
  EACH(i, count) {
    const float rescale = power_of_two((states[i].x - all.row_max) * scale);
    all.row_sum += rescale * states[i].y;
    all.sum += rescale * sums[i * HEAD_DIM];
  }
  return all;
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void attention_decode(
    JOB_PARAMETERS) {
  local float room[TEAM_KEYS * PITCH] __attribute__((aligned(32)));
  local float scores[TEAMS][TEAM_KEYS] __attribute__((aligned(16)));
  local float2 states[TEAMS];
  Job job = JOB;
  // As constants, they spare each work-item several divisions.
  job.sizes.bundle = job.sizes.splits = job.sizes.tile_keys = 1;
  const Task task = make_task(&job, get_group_id(1), get_group_id(0), 1, 0);
  const uint item = get_local_id(0), team = item / TEAM_SIZE, member = item & (TEAM_SIZE - 1);
  // Past the end of the head, its last pack stands in, and adds nothing to the scores.
  const uint column = min(member * PACK, job.sizes.head_dim - PACK);
  uint4 keys[TEAM_KEYS], values[TEAM_KEYS];
  load_packs(keys, &task, &job.k, task.first_key + team * TEAM_KEYS, column);
  load_packs(values, &task, &job.v, task.first_key + team * TEAM_KEYS, column);
  const Pack query = load_query(query_row(&job, &task, 0) + column);
  const AddendRow addends = addend_row(&job, &task, 0);
  Pack sums = 0;

  float row_max = NO_SCORE, row_sum = 0;
#pragma unroll 1
  for (uint tile = task.first_key; tile < task.end_key; tile += TEAMS * TEAM_KEYS) {
    const uint key = tile + team * TEAM_KEYS;
    const bool has_keys = key < task.end_key;
    if (has_keys) {
      EACH(i, TEAM_KEYS)
      room[i * PITCH + item] = column == member * PACK ? dot_packs(query, widened(keys[i])) : 0;
      load_packs(keys, &task, &job.k, key + TEAMS * TEAM_KEYS, column);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (has_keys && member < TEAM_KEYS) {
      const local float4* parts = (const local float4*)(room + member * PITCH + team * TEAM_SIZE);
      float4 four = 0;
      EACH(i, TEAM_SIZE / 4) four += parts[i];
      const float addend =
          key + member < task.end_key ? addend_at(&job, &task, addends, key + member) : MASKED;
      scores[team][member] = WITH_ADDEND(&job, (four.x + four.y) + (four.z + four.w), addend);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (has_keys) {
      const float before = row_max;
      EACH(i, TEAM_KEYS) row_max = fmax(row_max, scores[team][i]);
      const float rescale = power_of_two((before - row_max) * job.scale);
      row_sum *= rescale;
      sums *= rescale;
      EACH(i, TEAM_KEYS) {
        const float weight = power_of_two((scores[team][i] - row_max) * job.scale);
        row_sum += weight;
        sums += weight * widened(values[i]);
      }
      load_packs(values, &task, &job.v, key + TEAMS * TEAM_KEYS, column);
    }
  }

  // Each work-item joins PACK teams for one column, and then the first of them join those.
  ((local Pack*)room)[item] = sums;
  if (member == 0) states[team] = (float2)(row_max, row_sum);
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint part = item / HEAD_DIM, own_column = item & (HEAD_DIM - 1);
  const Partial some =
      join(states + part * PACK, room + part * PACK * HEAD_DIM + own_column, PACK, job.scale);
  barrier(CLK_LOCAL_MEM_FENCE);
  room[item] = some.sum;
  if (own_column == 0) states[part] = (float2)(some.row_max, some.row_sum);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item >= HEAD_DIM) return;
  const Partial all = join(states, room + item, GROUP_SIZE / HEAD_DIM, job.scale);
  const Ending ending = end_row(&job, &task, 0, all.row_max, all.row_sum, false);
  store_sum(&job, &ending, item, all.sum);
}
