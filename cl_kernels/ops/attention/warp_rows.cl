// The softmax of the 16 rows that a warp holds on a matrix unit, and their way to memory.
//
// Scores and sums are strips of <weft/common/matrix.cl>. The scores, once rounded, are the operand
// of the second product, so the weights never leave their registers.
//
// Defines: TILE_KEYS; VALUE_DIM, the columns of the output that a warp sums; and ALIGNED, true if
// all rows are aligned runs of 16 bytes.
#pragma once

#include <weft/common/matrix.cl>

#include "ending.cl"
#include "masks.cl"

#if WEFT_UNIT_IS_NVIDIA
#include <weft/ptx/power_of_two.cl>
#include <weft/ptx/quad.cl>
#define power_of_two ptx_power_of_two
#else
#define power_of_two native_exp2
#endif

#define WARP_ROWS 16
#define LANE_SCORES (TILE_KEYS / 16 * WEFT_C_SIZE)
#define LANE_ACCUMULATORS (VALUE_DIM / 16 * WEFT_C_SIZE)

// A row's `row_max` may lag until a weight would pass 2 to this power. Then it seldom changes after
// the first tile, and neither the shuffles nor the rescaling of the sums are needed.
#define HEADROOM 8
// Up to this size, scale * row_max can be rounded and still leave the weights accurate.
#define MODEST 512

typedef struct {
  uint first;  // The warp's first row in the task.
  uint first_key[WEFT_LANE_ROWS], end_key[WEFT_LANE_ROWS];
  float row_max[WEFT_LANE_ROWS];
  float row_sum[WEFT_LANE_ROWS];    // The lane's share.
  bool is_padding[WEFT_LANE_ROWS];  // Whatever such a row holds must not sway the warp's vote.
  bool must_rescale;
  float rescale[WEFT_LANE_ROWS];
} Rows;

WEFT_INLINE uint task_row(const Rows* rows, uint slot) {
  return rows->first + weft_slot_row(slot);
}

WEFT_INLINE Rows start_rows(const Job* job, const Task* task, uint strip,
                            float accumulators[LANE_ACCUMULATORS]) {
  Rows rows = {strip * WARP_ROWS};
  EACH(r, WEFT_LANE_ROWS) {
    rows.first_key[r] = first_key_of(job, task, task_row(&rows, r));
    rows.end_key[r] = end_key_of(job, task, task_row(&rows, r));
    rows.row_max[r] = NO_SCORE;
    rows.is_padding[r] = HAS_BOUNDS && task_row(&rows, r) >= task->live_rows;
  }
  EACH(i, LANE_ACCUMULATORS) accumulators[i] = 0;
  return rows;
}

// For a tile that `has_addends`.
WEFT_INLINE void apply_addends(const Job* job, const Task* task, const Rows* rows,
                               float scores[LANE_SCORES], uint first_key) {
  const uint key = first_key + weft_c_column(0);
  EACH(r, WEFT_LANE_ROWS) {
    const AddendRow row = addend_row(job, task, task_row(rows, r));
    if (first_key + TILE_KEYS <= task->end_key && has_addend_pairs(job, row, key)) {
      EACH(pair, LANE_SCORES / 2) {
        const uint i = 2 * pair;
        if (weft_c_slot(i) != r) continue;
        const float2 addends = addend_pair_at(row, (size_t)key + weft_c_shift(i));
        scores[i] = WITH_ADDEND(job, scores[i], addends.x);
        scores[i + 1] = WITH_ADDEND(job, scores[i + 1], addends.y);
      }
    } else {
      EACH(i, LANE_SCORES) {
        if (weft_c_slot(i) != r) continue;
        const float addend = addend_at(job, task, row, key + weft_c_shift(i));
        scores[i] = WITH_ADDEND(job, scores[i], addend);
      }
    }
  }
}

// Both ends of a row's keys rise with the row, so one of the lane's rows speaks for all.
WEFT_INLINE void mask_early_keys(const Rows* rows, float scores[LANE_SCORES], uint first_key) {
  if (!weft_matrix_any(first_key < rows->first_key[WEFT_LANE_ROWS - 1])) return;
  int early[WEFT_LANE_ROWS];
  EACH(r, WEFT_LANE_ROWS) early[r] = sub_sat(rows->first_key[r], first_key) - weft_c_column(0);
  EACH(i, LANE_SCORES) {
    if ((int)weft_c_shift(i) < early[weft_c_slot(i)]) scores[i] = MASKED;
  }
}

WEFT_INLINE void mask_late_keys(const Rows* rows, float scores[LANE_SCORES], uint first_key) {
  if (!weft_matrix_any(first_key + TILE_KEYS > rows->end_key[0])) return;
  int seen[WEFT_LANE_ROWS];
  EACH(r, WEFT_LANE_ROWS) seen[r] = sub_sat(rows->end_key[r], first_key) - weft_c_column(0);
  EACH(i, LANE_SCORES) {
    if ((int)weft_c_shift(i) >= seen[weft_c_slot(i)]) scores[i] = MASKED;
  }
}

// Turns a tile's scores into weights. `rescale_accumulators` must follow before those are used.
WEFT_INLINE void exponentiate(Rows* rows, float scores[LANE_SCORES], uint first_key, float scale) {
  if (HAS_BOUNDS) mask_early_keys(rows, scores, first_key);
  mask_late_keys(rows, scores, first_key);
  float tops[WEFT_LANE_ROWS][2];  // Two chains for each row.
  EACH(i, LANE_SCORES) {
    float* top = &tops[weft_c_slot(i)][i % 2];
    *top = weft_c_shift(i) < 2 ? scores[i] : fmax(*top, scores[i]);
  }
  float top[WEFT_LANE_ROWS], shift[WEFT_LANE_ROWS];
  bool is_routine = true;
  EACH(r, WEFT_LANE_ROWS) {
    top[r] = fmax(tops[r][0], tops[r][1]);
    shift[r] = rows->row_max[r] * scale;
    is_routine &=
        rows->is_padding[r] | (top[r] * scale - shift[r] <= HEADROOM & fabs(shift[r]) <= MODEST);
  }

  rows->must_rescale = weft_matrix_any(!is_routine);
  if (rows->must_rescale) {
    EACH(r, WEFT_LANE_ROWS) {
      const float before = rows->row_max[r];
      rows->row_max[r] = weft_row_max(fmax(before, top[r]));
      rows->rescale[r] = power_of_two((before - rows->row_max[r]) * scale);
      rows->row_sum[r] *= rows->rescale[r];
      shift[r] = 0;
    }
    EACH(i, LANE_SCORES) scores[i] -= rows->row_max[weft_c_slot(i)];
  }
  EACH(i, LANE_SCORES) {
    scores[i] = power_of_two(fma(scores[i], scale, -shift[weft_c_slot(i)]));
    rows->row_sum[weft_c_slot(i)] += scores[i];
  }
}

WEFT_INLINE void rescale_accumulators(const Rows* rows, float accumulators[LANE_ACCUMULATORS]) {
  if (rows->must_rescale)
    EACH(i, LANE_ACCUMULATORS) accumulators[i] *= rows->rescale[weft_c_slot(i)];
}

// One row of `out`, from `first_column` on.
WEFT_INLINE void store_aligned_row(const Job* job, const Ending* ending, uint slot,
                                   uint first_column, const float accumulators[LANE_ACCUMULATORS],
                                   bool exists) {
  WeftRun runs[LANE_ACCUMULATORS / WEFT_MATRIX_RUN];
  EACH(run, LANE_ACCUMULATORS / WEFT_MATRIX_RUN) {
    float results[WEFT_MATRIX_RUN];
    EACH(i, WEFT_MATRIX_RUN)
    results[i] = normalised(accumulators[run * WEFT_MATRIX_RUN + i], ending->factor);
    runs[run] = WEFT_ROUND_RUN(TYPE, results);
  }
#if WEFT_UNIT_IS_NVIDIA
  // A quad trades its pairs, so that each lane writes 16 bytes at once.
  EACH(piece, VALUE_DIM / 32) {
    const uint* pairs = runs + 8 * piece + slot;
    const uint4 eight = ptx_quad_transpose((uint4)(pairs[0], pairs[2], pairs[4], pairs[6]));
    const uint column = first_column + 32 * piece + 4 * weft_c_column(0);
    if (exists && column < job->sizes.head_dim) *(global uint4*)(ending->out + column) = eight;
  }
#else
  EACH(run, LANE_ACCUMULATORS / WEFT_MATRIX_RUN) {
    const uint column = first_column + weft_c_column(run * WEFT_MATRIX_RUN);
    if (exists && weft_c_slot(run * WEFT_MATRIX_RUN) == slot && column < job->sizes.head_dim)
      *(global WeftRun*)(ending->out + column) = runs[run];
  }
#endif
}

WEFT_INLINE void store_rows(const Job* job, const Task* task, const Rows* rows, uint first_column,
                            const float accumulators[LANE_ACCUMULATORS]) {
  EACH(r, WEFT_LANE_ROWS) {
    const uint row = task_row(rows, r), lane_column = first_column + weft_c_column(0);
    const bool exists = row < task->rows;
    const Ending ending = end_row(job, task, row, rows->row_max[r], weft_row_sum(rows->row_sum[r]),
                                  exists && lane_column == 0);
    if (!ALIGNED) {
      EACH(i, LANE_ACCUMULATORS) {
        if (exists && weft_c_slot(i) == r)
          store_sum(job, &ending, lane_column + weft_c_shift(i), accumulators[i]);
      }
    } else if (!ending.is_split) {
      store_aligned_row(job, &ending, r, first_column, accumulators, exists);
    } else if (exists) {
      global float* sums = ending.record + RECORD_HEAD + lane_column;
      EACH(pair, LANE_ACCUMULATORS / 2) {
        const uint i = 2 * pair;
        // Asking of the whole pack is the same for all of NVIDIA's lanes, which keeps them
        // together.
        const uint pack = lane_column / 8 + weft_c_shift(i) / 8;
        if (weft_c_slot(i) == r && 8 * pack < job->sizes.head_dim)
          *(global float2*)(sums + weft_c_shift(i)) =
              (float2)(accumulators[i], accumulators[i + 1]);
      }
    }
  }
}
