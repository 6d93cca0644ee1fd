// GEMV with quantised weights on any matrix unit, which spares the lanes all but the dequantising.
// The product is mirrored: A holds the weights, and B up to COLUMNS columns of activations,
// K-major.
//
// A group owns WARP_M rows, and its WARPS warps take their k-tiles in turn (weight_tiles.cl), so it
// reads long stretches of memory. At the end the
// warps add up their sums in local memory.

#define WARP_M 16

#include "product.cl"
#include "weight_tiles.cl"

#if WEFT_UNIT_IS_NVIDIA
#define SYNC_WARP() ptx_sync_warp()
#else
#define SYNC_WARP() barrier(CLK_LOCAL_MEM_FENCE)
#endif

// A warp's k-tile of both operands.
typedef struct {
  uchar weights[WARP_WEIGHT_BYTES];
  ushort activations[COLUMNS][TILE_K + WEFT_PACK_NUMBERS];
} Stage;

// A split of B. Past its last column and the end of k there are zeros.
typedef struct {
  const global Operand* first;
  ulong stride;
  uint columns, depth;
} Activations;

WEFT_INLINE void copy_stage(const WeightRows* weights, Activations b, uint k_tile,
                            local Stage* stage) {
  copy_weights(weights, k_tile, stage->weights);
  WEFT_EACH(column, COLUMNS) WEFT_EACH(copy, WEFT_CEIL_DIV(32, WEFT_MATRIX_LANES)) {
    const uint place = (copy * WEFT_MATRIX_LANES + weft_matrix_lane()) * WEFT_PACK_NUMBERS;
    if (place >= TILE_K) continue;
    const uint k = TILE_K * k_tile + place;
    uint4 held;
    weft_start_copy(&held, stage->activations[column] + place, b.first + column * b.stride + k,
                    column < b.columns && k < b.depth ? 16 : 0);
    weft_finish_copy(&held, stage->activations[column] + place);
  }
}

// Its columns beyond COLUMNS hold whatever is cheapest.
WEFT_INLINE WeftMatrixB activation_tile(const local Stage* stage, uint k) {
  const WeftCell own = weft_b_place(weft_matrix_lane(), 0);
  WeftMatrixB tile;
  WEFT_EACH(i, WEFT_B_WORDS) {
    const WeftCell move = weft_b_place(0, 2 * i);
    const uint column = own.column + move.column;
    const local ushort* first = stage->activations[column % COLUMNS] + own.row + (k + move.row);
    const local ushort* beside =
        stage->activations[(column + 1) % COLUMNS] + own.row + (k + move.row);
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
  local float totals[WARPS][COLUMNS * WARP_M];
  const uint m = sizes.m, n = sizes.n, split = get_group_id(1), batch = get_group_id(2);
  const uint warp = weft_matrix_warp(), top = get_group_id(0) * WARP_M;
  const uint first_k = split * split_length, depth = min(split_length, k - first_k);
  const uint k_tiles = WEFT_CEIL_DIV(depth, TILE_K);
  const WeightRows weights =
      weight_rows(MATRIX_AT(a, batch), a_strides.row, top, m, first_k, first_k + depth);
  const Activations activations = {MATRIX_AT(b, batch) + first_k, b_strides.column, n, depth};

  WeftMatrixC accumulators[2] = {{0}};  // So that a product need not wait for the one before.
  WEFT_EACH(turn, STAGES - 1) {
    if (turn * WARPS + warp < k_tiles)
      copy_stage(&weights, activations, turn * WARPS + warp, stages[warp] + turn);
    WEFT_COMMIT_COPIES();
  }
#pragma unroll 1
  for (uint turn = 0; turn * WARPS < k_tiles; ++turn) {
    const uint k_tile = turn * WARPS + warp, ahead = k_tile + (STAGES - 1) * WARPS;
    if (ahead < k_tiles)
      copy_stage(&weights, activations, ahead, stages[warp] + (turn + STAGES - 1) % STAGES);
    WEFT_COMMIT_COPIES();
    WEFT_AWAIT_COPIES_EXCEPT(STAGES - 1);
    SYNC_WARP();
    if (k_tile < k_tiles) {
      multiply_stage(accumulators, &weights, k_tile, stages[warp] + turn % STAGES);
    }
    SYNC_WARP();
  }

  WEFT_EACH(i, WEFT_C_SIZE) {
    if (weft_c_shift(i) < COLUMNS && weft_c_column(i) < COLUMNS)
      totals[warp][weft_c_column(i) * WARP_M + weft_c_row(i)] =
          accumulators[0][i] + accumulators[1][i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const Output out = OUTPUT_AT(batch, split);
  for (uint i = get_local_id(0); i < n * WARP_M; i += WARPS * WEFT_MATRIX_LANES) {
    float sum = 0;
    WEFT_EACH(other, WARPS) sum += totals[other][i];
    if (top + i % WARP_M < m) store_result(&out, sum, top + i % WARP_M, i / WARP_M);
  }
}
