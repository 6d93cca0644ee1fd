// GEMM with quantised weights on Hopper. It is built as hopper.cl is, but the product is mirrored:
// the copy engine brings only the activations, as a K-major B, and wgmma takes the weights from
// registers. Each consumer warp fetches its own 16 rows of those one k-tile ahead
// (weight_tiles.cl), and dequantises 64 of k while the 64 before are multiplied.

#define WEFT_MATRIX_UNIT ampere  // Its fragments are laid out as wgmma's are.
#define WARP_M 16

#include <weft/ptx/wgmma.cl>

#include "hopper_arrays.cl"
#include "jobs.cl"
#include "weight_tiles.cl"

#define CONSUMERS (TILE_M / 64)
#define ACCUMULATORS (TILE_N / 2)
#define STEPS (TILE_K / ROW)

#define STAGE_BYTES (TILE_N * ROW_BYTES)
#define DRAFT_START (STAGES * STAGE_BYTES)
#define WEIGHTS_START (DRAFT_START + PTX_MAP_BYTES)
#define BARRIERS_START (WEIGHTS_START + 4 * CONSUMERS * 2 * WARP_WEIGHT_BYTES)

WEFT_INLINE uint k_tiles_of(Job job) {
  return WEFT_CEIL_DIV(job.end_k - job.first_k, STEPS * ROW);
}

// `own` is the warp's room for two k-tiles of weights.
WEFT_INLINE void multiply(float accumulators[ACCUMULATORS], const WeightRows* weights, uint k_tiles,
                          PtxPipeline* pipeline, uint memory, local uchar* own) {
  const bool releases = get_local_id(0) % PTX_WARP == 0;
  const ulong b = ptx_describe_tile(memory, ROW_BYTES, PANEL_BYTES);
  PtxPipeline previous = *pipeline;
  WeftMatrixA a[2][ROW / 16] = {{{{0}}}};
#pragma unroll 1
  for (uint k_tile = 0; k_tile < k_tiles; ++k_tile) {
    PTX_AWAIT_COPIES_EXCEPT(0);
    ptx_sync_warp();
    if (k_tile + 1 < k_tiles)
      copy_weights(weights, k_tile + 1, own + (k_tile + 1) % 2 * WARP_WEIGHT_BYTES);
    ptx_commit_copies();
    WEFT_EACH(step, STEPS) {
      const bool is_first = k_tile == 0 && step == 0;
      WEFT_EACH(slice, ROW / 16) {
        a[step % 2][slice] =
            weight_tile(weights, k_tile, own + k_tile % 2 * WARP_WEIGHT_BYTES, 0, step, slice);
      }
      WEFT_EACH(slice, ROW / 16) PTX_PIN_BITS(a[step % 2][slice].words, WEFT_A_WORDS);
      ptx_await_full(*pipeline);
      PTX_BEGIN_PRODUCTS(accumulators, TILE_N);
      WEFT_EACH(slice, ROW / 16) {
        PTX_WGMMA_FROM_REGISTERS(OPERAND, TILE_N, accumulators, a[step % 2][slice].words,
                                 ptx_move_in_tile(b, pipeline->stage * STAGE_BYTES + 32 * slice),
                                 PTX_K_MAJOR, slice > 0 || !is_first);
      }
      ptx_commit_products();
      PTX_AWAIT_PRODUCTS_EXCEPT(1);
      if (releases && !is_first) ptx_release(previous);
      previous = *pipeline;
      ptx_advance(pipeline);
    }
  }
  PTX_AWAIT_PRODUCTS_EXCEPT(0);
  PTX_PIN(accumulators, ACCUMULATORS);
  if (releases) ptx_release(previous);
}

kernel __attribute__((reqd_work_group_size((1 + CONSUMERS) * PTX_WARPGROUP, 1, 1))) void
gemm_quantized_hopper(PRODUCT_PARAMETERS, uint jobs, ulong b_plane_stride, global uchar* map) {
  PTX_GROUPS_PER_UNIT(1);
  PTX_LARGE_LOCAL_MEMORY(memory, BARRIERS_START + PTX_PIPELINE_BYTES(STAGES));
  PtxPipeline pipeline = ptx_pipeline(memory + BARRIERS_START, STAGES);
  const uint m = sizes.m, n = sizes.n;
  const uint warp = ptx_warp_index();

  if (warp == 0) {
    make_map(map, memory + DRAFT_START,
             operand_array(true, b + b_offset, n, k, b_strides.column, b_strides.row,
                           PLANE_OF(b, batch_count(sizes) - 1) + 1, b_plane_stride, TILE_N));
  } else if (warp == 1 && ptx_elect()) {
    ptx_init_pipeline(pipeline, 1, 4 * CONSUMERS);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (warp < 4) {
    if (CONSUMERS > 1) PTX_LOWER_REGISTERS(40);
    if (warp != 0 || !ptx_elect()) return;
    ptx_acquire_map(map);
    for (uint index = get_group_id(0); index < jobs; index += get_num_groups(0)) {
      const Job job = job_at(index, m, n, k, split_length);
      const uint plane = PLANE_OF(b, job.batch);
#pragma unroll 1
      for (uint step = 0; step < k_tiles_of(job) * STEPS; ++step) {
        const uint full = ptx_begin_filling(pipeline, STAGE_BYTES);
        ptx_load_box_3d(memory + pipeline.stage * STAGE_BYTES, full, map, job.first_k + step * ROW,
                        job.column, plane);
        ptx_advance(&pipeline);
      }
    }
  } else {
    if (CONSUMERS > 1) PTX_RAISE_REGISTERS(232);
    const uint strip_index = warp - 4;
    local uchar* own =
        PTX_SHARED_POINTER(uchar, memory + WEIGHTS_START + strip_index * 2 * WARP_WEIGHT_BYTES);
    for (uint index = get_group_id(0); index < jobs; index += get_num_groups(0)) {
      const Job job = job_at(index, m, n, k, split_length);
      const uint top = job.row + 16 * strip_index;
      const WeightRows weights =
          weight_rows(MATRIX_AT(a, job.batch), a_strides.row, top, m, job.first_k, job.end_k);
      ptx_sync_warp();
      copy_weights(&weights, 0, own);
      ptx_commit_copies();
      float accumulators[ACCUMULATORS];
      multiply(accumulators, &weights, k_tiles_of(job), &pipeline, memory, own);

      const uint batch = job.batch;
      const Output out = OUTPUT_AT(job.split);
      const Strip strip = strip_at(top, job.column, m, n);
      strip_epilogue(&out, strip, accumulators, ACCUMULATORS);
      store_strip(&out, strip, accumulators, ACCUMULATORS);
    }
  }
}
