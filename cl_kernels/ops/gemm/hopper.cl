// GEMM in f16, bf16 or TF32 on Hopper, with wgmma and the copy engine. Needs the Hopper step.
//
// There is one group for each compute unit, and it takes one job (jobs.cl) after another.
//  - In warpgroup 0, one work-item has the copy engine keep a ring of STAGES stages full, each with
//    128 bytes of k for both operands. It runs ahead into the next job while the last is being
//    stored.
//  - Each other warpgroup owns 64 rows of the tile, whose accumulators stay in its registers.
//  - Each of their warps has BOXES boxes of 16 x 128 bytes of results, which it fills in turn for
//    the copy engine to store. With none, the work-items store their results themselves.
//
// A_IS_K_MAJOR and B_IS_K_MAJOR give the operands' layouts.

#define WEFT_MATRIX_UNIT ampere  // Its accumulators are laid out as wgmma's are.

#include <weft/ptx/wgmma.cl>

#include "hopper_arrays.cl"
#include "jobs.cl"

#define CONSUMERS (TILE_M / 64)
#define ACCUMULATORS (TILE_N / 2)

#define A_BYTES (TILE_M * ROW_BYTES)
#define STAGE_BYTES ((TILE_M + TILE_N) * ROW_BYTES)
#define BOX_BYTES (16 * ROW_BYTES)

#define BOXES_START (STAGES * STAGE_BYTES)
#define DRAFTS_START (BOXES_START + 4 * CONSUMERS * BOXES * BOX_BYTES)
#define BARRIERS_START (DRAFTS_START + 3 * PTX_MAP_BYTES)

#if A_IS_K_MAJOR
#define A_MAJOR PTX_K_MAJOR
#else
#define A_MAJOR PTX_MN_MAJOR
#endif
#if B_IS_K_MAJOR
#define B_MAJOR PTX_K_MAJOR
#else
#define B_MAJOR PTX_MN_MAJOR
#endif

WEFT_INLINE void load_operand(bool is_k_major, uint tile_width, uint to, uint barrier,
                              const global void* map, uint x, uint k, uint plane) {
  if (is_k_major) return ptx_load_box_3d(to, barrier, map, k, x, plane);
#pragma unroll
  for (uint panel = 0; panel < tile_width / ROW; ++panel) {
    ptx_load_box_3d(to + panel * ROW * ROW_BYTES, barrier, map, x + panel * ROW, k, plane);
  }
}

// From one instruction's part of k to the next.
WEFT_INLINE uint slice_bytes(bool is_k_major) {
  return is_k_major ? 32 : 16 * ROW_BYTES;
}

#if OPERAND_IS_TF32 && !A_IS_K_MAJOR
// The tensor cores cannot transpose TF32, so the lanes fetch their fragments of A themselves. While
// they do, the other warpgroup's products run.
WEFT_INLINE void multiply(float accumulators[ACCUMULATORS], Job job, PtxPipeline* pipeline,
                          uint memory, uint consumer) {
  const uint lane = get_local_id(0) % PTX_WARP;
  const uint row = 64 * consumer + get_local_id(0) / PTX_WARP % 4 * 16 + lane / 4;
  const uint first = (row / ROW * ROW + lane % 4) * ROW_BYTES + row % ROW * 4;
  const ulong b = ptx_describe_tile(memory + A_BYTES, ROW_BYTES, PANEL_BYTES);
#pragma unroll 1
  for (uint k = job.first_k; k < job.end_k; k += ROW) {
    const uint stage = pipeline->stage * STAGE_BYTES;
    ptx_await_full(*pipeline);
    uint a[16];
    WEFT_EACH(i, 16) {
      const uint place = ptx_swizzle(first + i % 2 * 32 + i / 2 % 2 * 4 * ROW_BYTES, ROW_BYTES);
      a[i] = *PTX_SHARED_POINTER(uint, memory + stage + place + i / 4 * 8 * ROW_BYTES);
    }
    PTX_PIN_BITS(a, 16);
    PTX_BEGIN_PRODUCTS(accumulators, TILE_N);
    WEFT_EACH(slice, 4) {
      PTX_WGMMA_FROM_REGISTERS(tf32, TILE_N, accumulators, a + 4 * slice,
                               ptx_move_in_tile(b, stage + 32 * slice), PTX_K_MAJOR,
                               slice > 0 || k != job.first_k);
    }
    ptx_commit_products();
    PTX_AWAIT_PRODUCTS_EXCEPT(0);
    PTX_PIN(accumulators, ACCUMULATORS);
    if (lane == 0) ptx_release(*pipeline);
    ptx_advance(pipeline);
  }
}
#else
// Works through a job's stages. One stage's products run while the warpgroup waits for the next.
WEFT_INLINE void multiply(float accumulators[ACCUMULATORS], Job job, PtxPipeline* pipeline,
                          uint memory, uint consumer) {
  const bool releases = get_local_id(0) % PTX_WARP == 0;
  const ulong a = ptx_describe_tile(memory + consumer * PANEL_BYTES, ROW_BYTES, PANEL_BYTES);
  const ulong b = ptx_describe_tile(memory + A_BYTES, ROW_BYTES, PANEL_BYTES);
  PtxPipeline previous = *pipeline;
#pragma unroll 1
  for (uint k = job.first_k; k < job.end_k; k += ROW) {
    const uint stage = pipeline->stage * STAGE_BYTES;
    const bool is_first = k == job.first_k;
    ptx_await_full(*pipeline);
    PTX_BEGIN_PRODUCTS(accumulators, TILE_N);
#pragma unroll
    for (uint slice = 0; slice < ROW_BYTES / 32; ++slice) {
      PTX_WGMMA(OPERAND_TYPE, TILE_N, accumulators,
                ptx_move_in_tile(a, stage + slice * slice_bytes(A_IS_K_MAJOR)), A_MAJOR,
                ptx_move_in_tile(b, stage + slice * slice_bytes(B_IS_K_MAJOR)), B_MAJOR,
                slice > 0 || !is_first);
    }
    ptx_commit_products();
    PTX_AWAIT_PRODUCTS_EXCEPT(1);
    if (releases && !is_first) ptx_release(previous);
    previous = *pipeline;
    ptx_advance(pipeline);
  }
  PTX_AWAIT_PRODUCTS_EXCEPT(0);
  PTX_PIN(accumulators, ACCUMULATORS);
  if (releases) ptx_release(previous);
}
#endif

// A bias for each column is fetched ahead of the job's products: lane l holds those of the columns
// l, l + 32 and so on.
#define HOLDS_BIASES (HAS_BIAS && !BIAS_HAS_ROWS)

WEFT_INLINE void fetch_biases(float held[TILE_N / PTX_WARP], const Output* out, uint left, uint n) {
  WEFT_EACH(i, TILE_N / PTX_WARP) {
    const uint column = left + i * PTX_WARP + get_local_id(0) % PTX_WARP;
    held[i] = WEFT_LOAD(BIAS, bias_of(out, 0, min(column, n - 1)));
  }
}

WEFT_INLINE void add_held_biases(float accumulators[ACCUMULATORS], const float* held) {
  WEFT_EACH(i, ACCUMULATORS) {
    if (weft_c_slot(i) != 0) continue;
    const float bias = as_float(
        ptx_shuffle_from(as_uint(held[weft_c_shift(i) / PTX_WARP]), weft_c_column(i) % PTX_WARP));
    accumulators[i] += bias;
    accumulators[i + 2] += bias;
  }
}

#if BOXES > 0
#define BOX_COLUMNS (ROW_BYTES / WEFT_BYTES(RESULT))

WEFT_INLINE void fill_box(uint box, const float results[BOX_COLUMNS / 2]) {
#if WEFT_BYTES(RESULT) == 2
  const uint lane = get_local_id(0) % PTX_WARP;
  const uint lane_place = ptx_swizzle(lane % 16 * ROW_BYTES + lane / 16 * 16, ROW_BYTES);
  WEFT_EACH(piece, 4) {
    const float* eight = results + 8 * piece;
    uint blocks[4];
    WEFT_EACH(i, 4) blocks[i] = PTX_PAIR(RESULT, eight[2 * i], eight[2 * i + 1]);
    ptx_store_blocks(box + (lane_place ^ 32 * piece), blocks);
  }
#else
  const uint lane_place = ptx_swizzle(weft_c_row(0) * ROW_BYTES + weft_c_column(0) * 4, ROW_BYTES);
  WEFT_EACH(pair, 8) {
    *PTX_SHARED_POINTER(float2, box + (lane_place ^ pair / 2 * 32) + pair % 2 * 8 * ROW_BYTES) =
        (float2)(results[2 * pair], results[2 * pair + 1]);
  }
#endif
}

// Stores a warp's 16 rows through its boxes, of which `used` have been filled so far.
WEFT_INLINE void store_boxes(const float results[ACCUMULATORS], uint boxes, uint* used,
                             const global void* map, uint top, uint left, uint plane) {
#pragma unroll
  for (uint column = 0; column < TILE_N; column += BOX_COLUMNS) {
    const uint box = boxes + (*used)++ % BOXES * BOX_BYTES;
    PTX_AWAIT_STORES_EXCEPT(BOXES - 1);
    ptx_sync_warp();
    fill_box(box, results + column / 2);
    ptx_fence_for_async();
    ptx_sync_warp();
    if (ptx_elect()) ptx_store_box_3d(box, map, left + column, top, plane);
    ptx_commit_stores();
  }
}
#endif

kernel __attribute__((reqd_work_group_size((1 + CONSUMERS) * PTX_WARPGROUP, 1, 1))) void
gemm_hopper(PRODUCT_PARAMETERS, uint jobs, ulong a_plane_stride, ulong b_plane_stride,
            ulong c_plane_stride, global uchar* maps) {
  PTX_GROUPS_PER_UNIT(1);
  PTX_LARGE_LOCAL_MEMORY(memory, BARRIERS_START + PTX_PIPELINE_BYTES(STAGES));
  PtxPipeline pipeline = ptx_pipeline(memory + BARRIERS_START, STAGES);
  const uint m = sizes.m, n = sizes.n, last = batch_count(sizes) - 1;
  const uint warp = ptx_warp_index(), drafts = memory + DRAFTS_START;
  // The rows of a low A that are not loaded spoil only sums that are not stored.
  const uint a_rows = A_IS_K_MAJOR ? min(m, (uint)TILE_M) : TILE_M;

  if (warp == 0) {
    make_map(maps, drafts,
             operand_array(A_IS_K_MAJOR, a + a_offset, m, k, a_strides.row, a_strides.column,
                           PLANE_OF(a, last) + 1, a_plane_stride, a_rows));
  } else if (warp == 1) {
    make_map(maps + PTX_MAP_BYTES, drafts + PTX_MAP_BYTES,
             operand_array(B_IS_K_MAJOR, b + b_offset, n, k, b_strides.column, b_strides.row,
                           PLANE_OF(b, last) + 1, b_plane_stride, TILE_N));
  } else if (warp == 2 && BOXES > 0) {
    const Array array = {c + c_offset,   m,  n,        PLANE_OF(c, last) + 1, c_strides.row,
                         c_plane_stride, 16, sizeof *c};
    make_map(maps + 2 * PTX_MAP_BYTES, drafts + 2 * PTX_MAP_BYTES, array);
  } else if (warp == 3 && ptx_elect()) {
    ptx_init_pipeline(pipeline, 1, 4 * CONSUMERS);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (warp < 4) {
    if (CONSUMERS > 1) PTX_LOWER_REGISTERS(40);
    if (warp != 0 || !ptx_elect()) return;
    ptx_acquire_map(maps);
    ptx_acquire_map(maps + PTX_MAP_BYTES);
    for (uint index = get_group_id(0); index < jobs; index += get_num_groups(0)) {
      const Job job = job_at(index, m, n, k, split_length);
      const uint a_plane = PLANE_OF(a, job.batch), b_plane = PLANE_OF(b, job.batch);
#pragma unroll 1
      for (uint line = job.first_k; line < job.end_k; line += ROW) {
        const uint stage = memory + pipeline.stage * STAGE_BYTES;
        const uint full = ptx_begin_filling(pipeline, (a_rows + TILE_N) * ROW_BYTES);
        load_operand(A_IS_K_MAJOR, TILE_M, stage, full, maps, job.row, line, a_plane);
        load_operand(B_IS_K_MAJOR, TILE_N, stage + A_BYTES, full, maps + PTX_MAP_BYTES, job.column,
                     line, b_plane);
        ptx_advance(&pipeline);
      }
    }
  } else {
    if (CONSUMERS > 1) PTX_RAISE_REGISTERS(232);
    const uint strip_index = warp - 4;
    uint boxes_used = 0;
    if (BOXES > 0 && ptx_elect()) ptx_acquire_map(maps + 2 * PTX_MAP_BYTES);
    for (uint index = get_group_id(0); index < jobs; index += get_num_groups(0)) {
      const Job job = job_at(index, m, n, k, split_length);
      const uint batch = job.batch;
      const Output out = OUTPUT_AT(job.split);
      float biases[TILE_N / PTX_WARP], accumulators[ACCUMULATORS];
      if (HOLDS_BIASES) fetch_biases(biases, &out, job.column, n);
      multiply(accumulators, job, &pipeline, memory, strip_index / 4);

      const uint top = job.row + 16 * strip_index;
      if (top >= m) continue;
      const Strip strip = strip_at(top, job.column, m, n);
      scale_strip(&out, strip, accumulators, ACCUMULATORS);
      if (HOLDS_BIASES)
        add_held_biases(accumulators, biases);
      else
        add_biases(&out, strip, accumulators, ACCUMULATORS);
      activate_strip(&out, strip, accumulators, ACCUMULATORS);
#if BOXES > 0
      store_boxes(accumulators, memory + BOXES_START + strip_index * BOXES * BOX_BYTES, &boxes_used,
                  maps + 2 * PTX_MAP_BYTES, top, job.column, PLANE_OF(c, job.batch));
#else
      store_strip(&out, strip, accumulators, ACCUMULATORS);
#endif
    }
    PTX_AWAIT_STORES_EXCEPT(0);
  }
}
