// The softmax of the 16 rows that a warp holds in the tensor-core kernels, and their way to memory.
//
// Scores and sums are laid out as in <weft/ptx/mma.cl>: a lane has part of two rows, 8 apart, and
// in each a pair of columns out of every eight. Pairs of scores, once rounded, are just the blocks
// that the second product takes, so the weights never leave their registers.
//
// Defines: HEAD_DIM, TILE_KEYS, and ALIGNED, true if all rows are aligned runs of 16 bytes.
#pragma once

#include <weft/ptx/mma.cl>
#include <weft/ptx/power_of_two.cl>
#include <weft/ptx/quad.cl>

#include "task.cl"

#define WARP_ROWS 16
#define LANE_SCORES (TILE_KEYS / 2)
#define LANE_WEIGHTS (TILE_KEYS / 4)
#define LANE_ACCUMULATORS (HEAD_DIM / 2)

// A row's `row_max` may lag until a weight would pass 2 to this power. Then it seldom changes after
// the first tile, and neither the shuffles nor the rescaling of the sums are needed.
#define HEADROOM 8
// Up to this size, scale * row_max can be rounded and still leave the weights accurate.
#define MODEST 512

typedef struct {
  uint first;       // The warp's first row in the task.
  uint end_key[2];  // Of the lane's two rows.
  float row_max[2];
  float row_sum[2];  // The lane's share.
  bool must_rescale;
  float rescale[2];
} Rows;

// Which of the lane's rows, and which column from `lane_column` on, its score or sum i belongs to.
WEFT_INLINE uint row_of(uint i) {
  return i / 2 % 2;
}

WEFT_INLINE int column_of(uint i) {
  return i / 4 * 8 + i % 2;
}

WEFT_INLINE int lane_column(void) {
  return get_local_id(0) % 4 * 2;
}

WEFT_INLINE uint task_row(const Rows* rows, uint r) {
  return rows->first + (uint)get_local_id(0) % PTX_WARP / 4 + 8 * r;
}

WEFT_INLINE Rows start_rows(const Job* job, const Task* task, uint warp,
                            float accumulators[LANE_ACCUMULATORS]) {
  Rows rows = {warp * WARP_ROWS, {0}, {NO_SCORE, NO_SCORE}};
  EACH(r, 2) rows.end_key[r] = end_key_of(job, task, task_row(&rows, r));
  EACH(i, LANE_ACCUMULATORS) accumulators[i] = 0;
  return rows;
}

WEFT_INLINE void mask_scores(const Rows* rows, float scores[LANE_SCORES], uint first_key) {
  if (!ptx_ballot(first_key + TILE_KEYS > rows->end_key[0])) return;
  int seen[2];
  EACH(r, 2) seen[r] = (int)sub_sat(rows->end_key[r], first_key) - lane_column();
  EACH(i, LANE_SCORES) {
    if (column_of(i) >= seen[row_of(i)]) scores[i] = MASKED;
  }
}

// Turns a tile's scores into weights. `rescale_accumulators` must follow before those are used.
WEFT_INLINE void exponentiate(Rows* rows, float scores[LANE_SCORES], uint first_key, float scale) {
  mask_scores(rows, scores, first_key);
  float tops[4];
  EACH(i, LANE_SCORES) tops[i % 4] = i < 4 ? scores[i] : fmax(tops[i % 4], scores[i]);
  float top[2], shift[2];
  bool is_routine = true;
  EACH(r, 2) {
    top[r] = fmax(tops[2 * r], tops[2 * r + 1]);
    shift[r] = rows->row_max[r] * scale;
    is_routine &= top[r] * scale - shift[r] <= HEADROOM & fabs(shift[r]) <= MODEST;
  }

  rows->must_rescale = ptx_ballot(!is_routine);
  if (rows->must_rescale) {
    EACH(r, 2) {
      const float before = rows->row_max[r];
      rows->row_max[r] = ptx_quad_max(fmax(before, top[r]));
      rows->rescale[r] = ptx_power_of_two((before - rows->row_max[r]) * scale);
      rows->row_sum[r] *= rows->rescale[r];
      shift[r] = 0;
    }
    EACH(i, LANE_SCORES) scores[i] -= rows->row_max[row_of(i)];
  }
  EACH(i, LANE_SCORES) {
    scores[i] = ptx_power_of_two(fma(scores[i], scale, -shift[row_of(i)]));
    rows->row_sum[row_of(i)] += scores[i];
  }
}

WEFT_INLINE void rescale_accumulators(const Rows* rows, float accumulators[LANE_ACCUMULATORS]) {
  if (rows->must_rescale) EACH(i, LANE_ACCUMULATORS) accumulators[i] *= rows->rescale[row_of(i)];
}

WEFT_INLINE void round_weights(uint weights[LANE_WEIGHTS], const float scores[LANE_SCORES]) {
  EACH(i, LANE_WEIGHTS) weights[i] = PTX_PAIR(TYPE, scores[2 * i], scores[2 * i + 1]);
}

// A quad trades its pairs, so that each lane writes 16 bytes at once.
WEFT_INLINE void store_aligned_row(const Job* job, const Ending* ending, const float* accumulators,
                                   bool exists) {
  EACH(piece, HEAD_DIM / 32) {
    uint pairs[4];
    EACH(i, 4) {
      const float* pair = accumulators + 16 * piece + 4 * i;
      pairs[i] = PTX_PAIR(TYPE, pair[0] * ending->factor, pair[1] * ending->factor);
    }
    const uint4 eight = ptx_quad_transpose((uint4)(pairs[0], pairs[1], pairs[2], pairs[3]));
    const uint column = 32 * piece + 4 * lane_column();
    if (exists && column < job->sizes.head_dim) *(global uint4*)(ending->out + column) = eight;
  }
}

WEFT_INLINE void store_rows(const Job* job, const Task* task, const Rows* rows,
                            const float accumulators[LANE_ACCUMULATORS]) {
  EACH(r, 2) {
    const uint row = task_row(rows, r);
    const bool exists = row < task->rows;
    const Ending ending = end_row(job, task, row, rows->row_max[r], ptx_quad_sum(rows->row_sum[r]),
                                  exists && lane_column() == 0);
    if (!ALIGNED) {
      EACH(i, LANE_ACCUMULATORS) {
        if (exists && row_of(i) == r)
          store_sum(job, &ending, lane_column() + column_of(i), accumulators[i]);
      }
    } else if (job->sizes.splits <= 1) {
      store_aligned_row(job, &ending, accumulators + 2 * r, exists);
    } else if (exists) {
      global float2* pairs = (global float2*)(ending.record + RECORD_HEAD + lane_column());
      EACH(j, HEAD_DIM / 8) {
        if (8 * j < job->sizes.head_dim)
          pairs[4 * j] = (float2)(accumulators[4 * j + 2 * r], accumulators[4 * j + 2 * r + 1]);
      }
    }
  }
}
