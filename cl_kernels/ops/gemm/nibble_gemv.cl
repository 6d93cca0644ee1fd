// GEMV with q4_0 weights and one or two rows of A, on Ampere's mma.sync. The unit multiplies the
// bare levels and the scales follow, which takes half the instructions that dequantising does.
//
// A group is persistent: it keeps all of A in local memory, and takes panels of 16 columns of B in
// turn. They pass through a ring of STAGES, in each of which every warp has one k-tile. The columns
// are whole k-tiles and aligned packs, and take STEPS stages.
//
// The order along k is free, so each lane of a quad takes two whole blocks of its columns, which
// are nine aligned words. To keep the lanes' sums apart, columns 2q and 2q + 1 of the unit's second
// operand are zeros but for lane q's part of k. That lane then gets those very columns of the sums.

#include <weft/common/matrix.cl>
#include <weft/ptx/async_copy.cl>
#include <weft/ptx/half2.cl>

#include <weft/ops/common/quantized/formats.cl>

#include "pairs.cl"

#define GROUP_SIZE (WARPS * WEFT_MATRIX_LANES)
#ifdef HAS_NORM
#define WEFT_USE_PTX
#include "norm.cl"
#endif

#define PANEL 16
#define COPIERS (GROUP_SIZE / PANEL)
#define TILE_K 256
#define TILE_PACKS (TILE_K / BLOCK_WEIGHTS * BLOCK_BYTES / 16)
#define STAGE_PACKS (WARPS * TILE_PACKS)
// In local memory these paddings spread eight columns, or a quad's activations, over the banks.
#define COLUMN_PITCH (STAGE_PACKS | 1)
#define LANE_PITCH 9
#define ROW_PITCH (STEPS * WARPS * 4 * LANE_PITCH)
#define LANE_WORDS (2 * BLOCK_BYTES / 4)
// The high byte of the power of two that counts in ones.
#define ONES_f16 0x64u
#define ONES_bf16 0x43u

// A work-item's part in the copies: COPIERS of them share a column of each panel.
typedef struct {
  const global uchar* b;
  ulong stride;
  uint n, column_packs;
  uint left, packs_left;
  const global uint4* from;
} Copier;

// Past the last column, that is used again. Past the last panel nothing is copied.
WEFT_INLINE void enter_panel(Copier* copier, uint left) {
  const uint item = get_local_id(0), column = min(left + item / COPIERS, copier->n - 1);
  copier->left = left;
  copier->packs_left = left < copier->n ? copier->column_packs : 0;
  copier->from =
      (const global uint4*)(copier->b + column_in_b(column) * copier->stride) + item % COPIERS;
}

WEFT_INLINE uint next_panel(uint left) {
  return left + (uint)get_num_groups(0) * PANEL;
}

// As one batch.
WEFT_INLINE void start_stage(Copier* copier, local uint4 stage[PANEL][COLUMN_PITCH]) {
  const uint item = get_local_id(0), packs = min(copier->packs_left, (uint)STAGE_PACKS);
  const uint to = ptx_shared_address(stage[item / COPIERS] + item % COPIERS);
  WEFT_EACH(i, WEFT_CEIL_DIV(STAGE_PACKS, COPIERS)) {
    ptx_copy_async_if(i * COPIERS + item % COPIERS < packs, to + 16 * i * COPIERS,
                      copier->from + i * COPIERS);
  }
  ptx_commit_copies();
  copier->from += STAGE_PACKS;
  copier->packs_left -= packs;
  if (copier->packs_left == 0 && packs > 0) enter_panel(copier, next_panel(copier->left));
}

// Levels from two bytes of a lane's words, where `place` counts such pairs of bytes.
WEFT_INLINE uint level_pair(const uint words[LANE_WORDS], uint place, uint shift) {
  const uint ones = WEFT_JOIN(ONES_, OPERAND), nibbles = words[place / 2] >> shift & 0x0f0f0f0f;
  const uint pair = ptx_permute_bytes(nibbles, ones, place % 2 == 0 ? 0x4140 : 0x4342);
  return WEFT_JOIN(ptx_subtract_, OPERAND)(pair, (ones << 8 | ZERO_LEVEL) * 0x10001);
}

// Adds the lane's share of a k-tile to its sums, which are for two columns and two rows of A.
WEFT_INLINE void multiply_tile(float sums[4], const local uint4* weights,
                               const local uint4* activations, const local uint4 zeros[8]) {
  const uint quad = weft_matrix_lane() / 4, quarter = weft_matrix_lane() % 4;
  const bool has_row = quad / 2 == quarter && quad % 2 < ROWS;
  const local uint4* packs =
      has_row ? activations + quad % ROWS * ROW_PITCH + quarter * LANE_PITCH : zeros;
  uint words[2][LANE_WORDS];
  WEFT_EACH(side, 2) WEFT_EACH(i, LANE_WORDS) {
    const local uint4* column = weights + (quad + 8 * side) * COLUMN_PITCH;
    words[side][i] = ((const local uint*)column)[quarter * LANE_WORDS + i];
  }
  WEFT_EACH(block, 2) {
    const uint first = block * BLOCK_BYTES / 2;
    float products[4] = {0};
    WEFT_EACH(pack, 4) {
      const uint4 eight = packs[4 * block + pack];
      const uint b[4] = {eight.x, eight.y, eight.z, eight.w};
      WEFT_EACH(step, 2) {
        const uint place = first + 1 + pack % 2 * 4 + 2 * step;
        uint a[4];
        WEFT_EACH(i, 4) a[i] = level_pair(words[i % 2], place + i / 2, pack / 2 * 4);
        WEFT_JOIN(ptx_mma_, OPERAND)(products, a, b + 2 * step);
      }
    }
    WEFT_EACH(i, 4) {
      const ushort scale = words[i / 2][first / 2] >> first % 2 * 16;
      sums[i] += WEFT_WIDEN(f16, , scale) * products[i];
    }
  }
}

// Leaves the group's sums at the start of `totals`, row by row.
WEFT_INLINE void add_up(const float sums[4], local float totals[WARPS][ROWS * PANEL]) {
  const uint lane = weft_matrix_lane(), item = get_local_id(0);
  WEFT_EACH(i, 4) {
    if (i % 2 >= ROWS) continue;
    float sum = sums[i];
    WEFT_EACH(step, 2) sum += as_float(weft_matrix_shuffle_xor(as_uint(sum), 1 << step));
    if (lane % 4 == 0) totals[weft_matrix_warp()][i % 2 * PANEL + i / 2 * 8 + lane / 4] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < ROWS * PANEL) WEFT_EACH(warp, WARPS - 1) totals[0][item] += totals[warp + 1][item];
  ptx_sync_warp();  // Only the first warp goes on to read them.
}

kernel WEFT_MATRIX_KERNEL(WARPS) void gemm_nibble_gemv(PRODUCT_PARAMETERS) {
  local uint4 stages[STAGES][PANEL][COLUMN_PITCH];
  local uint4 activations[ROWS * ROW_PITCH], zeros[8];
  local float totals[WARPS][ROWS * PANEL];
  const uint n = sizes.n, item = get_local_id(0), warp = weft_matrix_warp(),
             batch = get_group_id(1);
  const uint k_tiles = (uint)k / TILE_K;
  Copier copier = {MATRIX_AT(b, batch), b_strides.column, n, k_tiles * TILE_PACKS};
  enter_panel(&copier, get_group_id(0) * PANEL);

  if (item < 8) zeros[item] = 0;
#ifndef HAS_NORM
  WEFT_EACH(row, ROWS) for (uint pack = item; pack < (uint)k / 8; pack += GROUP_SIZE) {
    ptx_copy_async_16(ptx_shared_address(activations + row * ROW_PITCH + pack + pack / 8),
                      MATRIX_AT(a, batch) + row * a_strides.row + 8 * pack, 16);
  }
#endif
  WEFT_EACH(stage, STAGES - 1) start_stage(&copier, stages[stage]);
#ifdef HAS_NORM
  NormRow norm_rows[ROWS];
  SUMMARIZE_ROWS(norm_rows, (local RowMoments*)stages[STAGES - 1]);
  WEFT_EACH(row, ROWS) for (uint pack = item; pack < (uint)k / 8; pack += GROUP_SIZE) {
    activations[row * ROW_PITCH + pack + pack / 8] = normalized_pack(norm_rows + row, 8 * pack);
  }
#endif

  const Output out = OUTPUT_AT(0);
  uint reading = 0, filling = STAGES - 1;
#pragma unroll 1
  for (uint left = get_group_id(0) * PANEL; left < n; left = next_panel(left)) {
    float sums[4] = {0};
#pragma unroll 1
    for (uint step = 0; step < STEPS; ++step) {
      PTX_AWAIT_COPIES_EXCEPT(STAGES - 2);
      barrier(CLK_LOCAL_MEM_FENCE);
      start_stage(&copier, stages[filling]);
      const uint k_tile = step * WARPS + warp;
      if (k_tile < k_tiles) {
        multiply_tile(sums, stages[reading][0] + warp * TILE_PACKS,
                      activations + k_tile * 4 * LANE_PITCH, zeros);
      }
      filling = reading;
      reading = reading + 1 < STAGES ? reading + 1 : 0;
    }

    add_up(sums, totals);
    const uint results = PANEL / COLUMNS_IN_RESULT, row = item / results, result = item % results;
    if (row < ROWS && left + COLUMNS_IN_RESULT * result < n)
      store_from(&out, totals[0] + row * PANEL, result, row, left);
  }
}
