// GEMM with quantised weights on any matrix unit, for few enough rows of activations that each
// weight is best dequantised where it is used. The product is mirrored: A holds the weights, and B
// the activations, K-major.
//
// A group has one job (jobs.cl). Each warp owns WARP_M rows of its tile, whose weights are its own
// (weight_tiles.cl), and all share the activations. Local memory is a ring of STAGES stages. A unit
// without asynchronous copies has one, and relies on other groups to fill its waits.

#define WARP_N TILE_N

#include "weight_tiles.cl"

// It needs TILE_K.
#include "stage_reader.cl"

#define ACTIVATIONS make_k_tile(true, TILE_N, 0)
#define ACTIVATION_BYTES (2 * WEFT_PANEL_SIZE(TILE_N, TILE_K))
#define STAGE_BYTES (ACTIVATION_BYTES + WARPS * WARP_WEIGHT_BYTES)
#define STRIPS (WARP_M / 16)
#define STRIP_SUMS (TILE_N / 16 * WEFT_C_SIZE)

WEFT_INLINE local uchar* own_weights(local uchar* stage) {
  return stage + ACTIVATION_BYTES + weft_matrix_warp() * WARP_WEIGHT_BYTES;
}

WEFT_INLINE void copy_stage(const WeightRows* weights, Reader* activations, uint k_tile,
                            local uchar* stage) {
  copy_weights(weights, k_tile, own_weights(stage));
  uint4 held[MOST_COPIES(TILE_N)];
  start_k_tile(ACTIVATIONS, activations, held, MOST_COPIES(TILE_N), (local ushort*)stage);
  finish_k_tile(ACTIVATIONS, held, MOST_COPIES(TILE_N), (local ushort*)stage);
}

WEFT_INLINE void multiply_stage(float sums[STRIPS][STRIP_SUMS], const WeightRows* weights,
                                uint k_tile, local uchar* stage) {
  FOR_EACH_STEP(step) {
    WEFT_EACH(slice, 4) {
      WeftMatrixA a[STRIPS];
      WEFT_EACH(i, STRIPS)
      a[i] = weight_tile(weights, k_tile, own_weights(stage), 16 * i, step, slice);
      WEFT_EACH(j, TILE_N / 16) {
        const WeftMatrixB b =
            weft_panel_b((const local ushort*)stage, ACTIVATIONS.panel, weft_cell(0, 0),
                         weft_cell(16 * j, 64 * step + 16 * slice), WEFT_COLUMN_MAJOR);
        WEFT_EACH(i, STRIPS) WEFT_MMA(OPERAND, sums[i] + j * WEFT_C_SIZE, a[i], b);
      }
    }
  }
}

kernel WEFT_MATRIX_KERNEL(WARPS) void gemm_quantized_mma(PRODUCT_PARAMETERS) {
  local uchar stages[STAGES][STAGE_BYTES] __attribute__((aligned(128)));
  const uint m = sizes.m, n = sizes.n;
  const Job job = job_at(get_group_id(0), m, n, k, split_length);
  const uint top = job.row + weft_matrix_warp() * WARP_M;
  const uint k_tiles = WEFT_CEIL_DIV(job.end_k - job.first_k, TILE_K);
  const WeightRows weights =
      weight_rows(MATRIX_AT(a, job.batch), a_strides.row, top, m, job.first_k, job.end_k);
  Reader activations = make_reader(ACTIVATIONS, MATRIX_AT(b, job.batch), b_strides.column,
                                   b_strides.row, job.column, n, job);
#pragma unroll 1
  for (uint k_tile = 0; k_tile + 1 < STAGES; ++k_tile) {
    if (k_tile < k_tiles) copy_stage(&weights, &activations, k_tile, stages[k_tile]);
    WEFT_COMMIT_COPIES();
  }

  float accumulators[STRIPS][STRIP_SUMS] = {{0}};
#pragma unroll 1
  for (uint k_tile = 0; k_tile < k_tiles; ++k_tile) {
    const uint ahead = k_tile + STAGES - 1;
    WEFT_AWAIT_COPIES_EXCEPT(STAGES - 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ahead < k_tiles) copy_stage(&weights, &activations, ahead, stages[ahead % STAGES]);
    WEFT_COMMIT_COPIES();
    if (STAGES == 1) barrier(CLK_LOCAL_MEM_FENCE);
    multiply_stage(accumulators, &weights, k_tile, stages[k_tile % STAGES]);
  }

  const uint batch = job.batch;
  const Output out = OUTPUT_AT(job.split);
  WEFT_EACH(i, STRIPS) {
    const Strip strip = strip_at(top + 16 * i, job.column, m, n);
    strip_epilogue(&out, strip, accumulators[i], STRIP_SUMS);
    store_strip(&out, strip, accumulators[i], STRIP_SUMS);
  }
}
