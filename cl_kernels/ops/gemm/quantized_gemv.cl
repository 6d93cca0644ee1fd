// GEMV with quantised weights on any matrix unit, which spares the lanes all but the dequantising.
// The unit works on the transpose: its rows are columns of B, the weights, and its columns up to
// ROWS rows of A, which have no gaps.
//
// A group owns WARP_M columns of B, and its WARPS warps take their k-tiles in turn
// (weight_tiles.cl), so it reads long stretches of memory. At the end the warps add up their sums
// in local memory, where each has WARP_FLOATS.

#include "pairs.cl"

#define WARP_M 16
#define ROW_GAP (PAIR_DISTANCE > 1 ? PAIR_DISTANCE - WARP_M / 2 : 0)
#define GROUP_SIZE (WARPS * WEFT_MATRIX_LANES)

#include "weight_tiles.cl"
#ifdef HAS_NORM
#include "norm.cl"
#endif

#if WEFT_UNIT_IS_NVIDIA
#define SYNC_WARP() ptx_sync_warp()
#else
#define SYNC_WARP() barrier(CLK_LOCAL_MEM_FENCE)
#endif

// A warp's k-tile of both operands.
typedef struct {
  uchar weights[WARP_WEIGHT_BYTES];
  ushort activations[ROWS][TILE_K + WEFT_PACK_NUMBERS];
} Stage;

// A split of A. Past its last row and the end of k there are zeros.
typedef struct {
#ifdef HAS_NORM
  const NormRow* norm_rows;
  uint first_k;
#else
  const global Operand* first;
  ulong stride;
#endif
  uint rows, depth;
} Activations;

WEFT_INLINE void copy_activations(Activations a, uint k_tile, local Stage* stage) {
  WEFT_EACH(row, ROWS) WEFT_EACH(copy, WEFT_CEIL_DIV(32, WEFT_MATRIX_LANES)) {
    const uint place = (copy * WEFT_MATRIX_LANES + weft_matrix_lane()) * WEFT_PACK_NUMBERS;
    if (place >= TILE_K) continue;
    const uint k = TILE_K * k_tile + place;
    const bool exists = row < a.rows && k < a.depth;
    local ushort* to = stage->activations[row] + place;
#ifdef HAS_NORM
    *(local uint4*)to = exists ? normalized_pack(a.norm_rows + row, a.first_k + k) : (uint4)0;
#else
    uint4 held;
    weft_start_copy(&held, to, a.first + row * a.stride + k, exists ? 16 : 0);
    weft_finish_copy(&held, to);
#endif
  }
}

// Its columns beyond ROWS hold whatever is cheapest.
WEFT_INLINE WeftMatrixB activation_tile(const local Stage* stage, uint k) {
  const WeftCell own = weft_b_place(weft_matrix_lane(), 0);
  WeftMatrixB tile;
  WEFT_EACH(i, WEFT_B_WORDS) {
    const WeftCell move = weft_b_place(0, 2 * i);
    const uint column = own.column + move.column;
    const local ushort* first = stage->activations[column % ROWS] + own.row + (k + move.row);
    const local ushort* beside = stage->activations[(column + 1) % ROWS] + own.row + (k + move.row);
    tile.words[i] =
        WEFT_B_RUN_DOWN > 1 ? *(const local uint*)first : as_uint((ushort2)(*first, *beside));
  }
  return tile;
}

WEFT_INLINE void multiply_stage(WeftMatrixC sums[2], const WeightRows* weights, uint k_tile,
                                const local Stage* stage) {
  FOR_EACH_STEP(step) WEFT_EACH(slice, 4) {
    WEFT_MMA(OPERAND, sums[slice % 2], weight_tile(weights, k_tile, stage->weights, 0, step, slice),
             activation_tile(stage, 64 * step + 16 * slice));
  }
}

kernel WEFT_MATRIX_KERNEL(WARPS) void gemm_quantized_gemv(PRODUCT_PARAMETERS) {
  local Stage stages[WARPS][STAGES] __attribute__((aligned(16)));
  local float totals[WARPS][WARP_FLOATS] __attribute__((aligned(8)));
  const uint m = sizes.m, n = sizes.n, split = get_group_id(1), batch = get_group_id(2);
  const uint warp = weft_matrix_warp(), left = get_group_id(0) * WARP_M;
  const uint first_k = split * split_length, depth = min(split_length, k - first_k);
  const uint k_tiles = WEFT_CEIL_DIV(depth, TILE_K);
  const WeightRows weights = weight_rows(MATRIX_AT(b, batch), b_strides.column, column_in_b(left),
                                         n, first_k, first_k + depth);

#ifdef HAS_NORM
  NormRow norm_rows[ROWS];
  const Activations activations = {norm_rows, first_k, m, depth};
#else
  const Activations activations = {MATRIX_AT(a, batch) + first_k, a_strides.row, m, depth};
#endif

  WEFT_EACH(turn, STAGES) {
    const uint k_tile = turn * WARPS + warp;
    if (k_tile < k_tiles) copy_weights(&weights, k_tile, stages[warp][turn].weights);
#ifndef HAS_NORM
    if (k_tile < k_tiles) copy_activations(activations, k_tile, stages[warp] + turn);
#endif
    WEFT_COMMIT_COPIES();
  }
#ifdef HAS_NORM
  // Meanwhile the first weights are on their way.
  SUMMARIZE_ROWS(norm_rows, (local RowMoments*)totals);
  WEFT_EACH(turn, STAGES) {
    const uint k_tile = turn * WARPS + warp;
    if (k_tile < k_tiles) copy_activations(activations, k_tile, stages[warp] + turn);
  }
#endif

  WeftMatrixC accumulators[2] = {{0}};  // So that a product need not wait for the one before.
#pragma unroll 1
  for (uint turn = 0; turn * WARPS < k_tiles; ++turn) {
    const uint k_tile = turn * WARPS + warp, ahead = k_tile + STAGES * WARPS;
    local Stage* stage = stages[warp] + turn % STAGES;
    WEFT_AWAIT_COPIES_EXCEPT(STAGES - 1);
    SYNC_WARP();
    if (k_tile < k_tiles) multiply_stage(accumulators, &weights, k_tile, stage);
    SYNC_WARP();
    if (ahead < k_tiles) {
      copy_weights(&weights, ahead, stage->weights);
      copy_activations(activations, ahead, stage);
    }
    WEFT_COMMIT_COPIES();
  }

  WEFT_EACH(i, WEFT_C_SIZE) {
    if (weft_c_shift(i) < ROWS && weft_c_column(i) < ROWS)
      totals[warp][weft_c_column(i) * WARP_M + weft_c_row(i)] =
          accumulators[0][i] + accumulators[1][i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = get_local_id(0); i < m * WARP_M; i += GROUP_SIZE) {
    float sum = 0;
    WEFT_EACH(other, WARPS) sum += totals[other][i];
    totals[0][i] = sum;
  }
  if (COLUMNS_IN_RESULT > 1) barrier(CLK_LOCAL_MEM_FENCE);
  const Output out = OUTPUT_AT(split);
  const uint results = WARP_M / COLUMNS_IN_RESULT;
  for (uint i = get_local_id(0); i < m * results; i += GROUP_SIZE) {
    if (left + COLUMNS_IN_RESULT * (i % results) < n)
      store_from(&out, totals[0] + i / results * WARP_M, i % results, i / results, left);
  }
}
