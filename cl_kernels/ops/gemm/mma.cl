// GEMM in f16 or bf16 on any matrix unit, and in TF32 on NVIDIA's. A group has one job (jobs.cl),
// and runs <weft/ops/common/matrix/main_loop.cl>.

#include "stage_reader.cl"

#define OPERAND_IS_TF32 (WEFT_BYTES(OPERAND) == 4)
#if OPERAND_IS_TF32
#define OPERAND_TYPE tf32
#else
#define OPERAND_TYPE OPERAND
#endif

typedef struct {
  Reader a, b;
  uint4 a_held[MOST_COPIES(TILE_M)], b_held[MOST_COPIES(TILE_N)];
} Copier;

WEFT_INLINE void start_stage(Copier* copier, local ushort* stage) {
  start_k_tile(A_K_TILE, &copier->a, copier->a_held, MOST_COPIES(TILE_M), stage);
  start_k_tile(B_K_TILE, &copier->b, copier->b_held, MOST_COPIES(TILE_N), stage);
}

WEFT_INLINE void finish_stage(const Copier* copier, local ushort* stage) {
  finish_k_tile(A_K_TILE, copier->a_held, MOST_COPIES(TILE_M), stage);
  finish_k_tile(B_K_TILE, copier->b_held, MOST_COPIES(TILE_N), stage);
}

#include <weft/ops/common/matrix/main_loop.cl>

kernel WEFT_MATRIX_KERNEL(WARPS) void gemm_mma(PRODUCT_PARAMETERS) {
  local ushort stages[STAGES * STAGE_SIZE] __attribute__((aligned(128)));
  const uint m = sizes.m, n = sizes.n;
  const Job job = job_at(get_group_id(0), m, n, k, split_length);
  Copier copier;
  copier.a = make_reader(A_K_TILE, MATRIX_AT(a, job.batch), a_strides.row, a_strides.column,
                         job.row, m, job);
  copier.b = make_reader(B_K_TILE, MATRIX_AT(b, job.batch), b_strides.column, b_strides.row,
                         job.column, n, job);
  fill_stages(&copier, stages);

  float accumulators[STRIPS][STRIP_SUMS] = {{0}};
  multiply_k_tiles(accumulators, &copier, stages, WEFT_CEIL_DIV(job.end_k - job.first_k, STEP_K));

  const uint batch = job.batch;
  const Output out = OUTPUT_AT(job.split);
  const WeftCell corner = warp_corner();
  WEFT_EACH(i, STRIPS) {
    const Strip strip = strip_at(job.row + corner.row + 16 * i, job.column + corner.column, m, n);
    strip_epilogue(&out, strip, accumulators[i], STRIP_SUMS);
    store_strip(&out, strip, accumulators[i], STRIP_SUMS);
  }
}
