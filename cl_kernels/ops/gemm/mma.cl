// GEMM in f16, bf16 or TF32 on NVIDIA GPUs of compute capability 8.0 and later, with mma.sync.
//
// A group has one job (jobs.cl), and each warp keeps WARP_M x WARP_N accumulators in registers. Two
// pipelines keep the tensor cores busy:
//  - Local memory is a ring of STAGES stages, each with STEP_BYTES of k for both operands. A stage
//    is filled again, by asynchronous copies, as soon as the group has read it.
//  - While one slice of 32 bytes of k is multiplied, the next is loaded into registers.
//
// An operand lies in local memory as in global memory: K-major, with a row for each m or n, or else
// with a row for each k. Rows of more than 128 bytes are cut into panels, and all are swizzled.

#include <weft/ptx/async_copy.cl>

#include "jobs.cl"

#define IS_TF32 (WEFT_BYTES(OPERAND) == 4)
#define STEP_K (STEP_BYTES / WEFT_BYTES(OPERAND))
#define SLICES (STEP_BYTES / 32)
#define WARPS_ACROSS (TILE_N / WARP_N)
#define GROUP_SIZE (32 * TILE_M / WARP_M * WARPS_ACROSS)
#define A_BYTES (TILE_M * STEP_BYTES)
#define STAGE_BYTES ((TILE_M + TILE_N) * STEP_BYTES)

// One operand's part of a stage. The compiler folds these away.
typedef struct {
  bool is_k_major;
  uint rows, row_bytes, panel_row_bytes;
} KTile;

WEFT_INLINE KTile make_k_tile(bool is_k_major, uint width) {
  const uint row_bytes = is_k_major ? STEP_BYTES : 2 * width;
  const KTile k_tile = {is_k_major, is_k_major ? width : STEP_K, row_bytes,
                        row_bytes < 128 ? row_bytes : 128};
  return k_tile;
}

WEFT_INLINE uint place_in(KTile k_tile, uint row, uint byte) {
  const uint width = k_tile.panel_row_bytes;
  return ptx_swizzle((byte / width * k_tile.rows + row) * width + byte % width, width);
}

// A work-item's share of one operand: the same 16 bytes of several rows of each k-tile.
typedef struct {
  const global uchar* next;
  ulong row_stride;  // In bytes.
  int rows_left;     // From `next` to the edges of the matrix, or of the job's split of k.
  int columns_left;
  uint place;
} Copier;

WEFT_INLINE Copier make_copier(KTile k_tile, const global Operand* matrix, ulong width_stride,
                               ulong k_stride, uint x, uint width, Job job) {
  const uint row = get_local_id(0) / (k_tile.row_bytes / 16);
  const uint byte = get_local_id(0) % (k_tile.row_bytes / 16) * 16;
  const uint first_row = row + (k_tile.is_k_major ? x : job.first_k);
  const uint first_column = byte / WEFT_BYTES(OPERAND) + (k_tile.is_k_major ? job.first_k : x);
  const ulong row_stride = k_tile.is_k_major ? width_stride : k_stride;
  const Copier copier = {
      (const global uchar*)(matrix + first_row * row_stride + first_column),
      row_stride * WEFT_BYTES(OPERAND), (k_tile.is_k_major ? width : job.end_k) - first_row,
      (k_tile.is_k_major ? job.end_k : width) - first_column, place_in(k_tile, row, byte)};
  return copier;
}

// Starts to copy the next k-tile. Whatever lies past an edge becomes zeros.
WEFT_INLINE void copy_k_tile(KTile k_tile, Copier* copier, uint to) {
  const int spacing = GROUP_SIZE / (k_tile.row_bytes / 16);
  const uint bytes = clamp(copier->columns_left, 0, WEFT_PACK(OPERAND)) * WEFT_BYTES(OPERAND);
#pragma unroll
  for (int row = 0; row < (int)k_tile.rows; row += spacing) {
    ptx_copy_async_16(to + copier->place + row * k_tile.panel_row_bytes,
                      copier->next + row * copier->row_stride, row < copier->rows_left ? bytes : 0);
  }
  if (k_tile.is_k_major) {
    copier->next += STEP_BYTES;
    copier->columns_left -= STEP_K;
  } else {
    copier->next += STEP_K * copier->row_stride;
    copier->rows_left -= STEP_K;
  }
}

// Where the lane's row of a block lies, for the first 16 of m or n from `x` on, and the first
// slice.
WEFT_INLINE uint lane_place(KTile k_tile, uint x, uint x_half, uint k_half) {
  const uint row = get_local_id(0) % 8;
  return k_tile.is_k_major ? place_in(k_tile, x + 8 * x_half + row, 16 * k_half)
                           : place_in(k_tile, 8 * k_half + row, 2 * (x + 8 * x_half));
}

// Loads four blocks for each 16 of the warp's `width`.
WEFT_INLINE void load_slice(uint* blocks, KTile k_tile, uint from, uint place, uint width,
                            uint slice) {
#pragma unroll
  for (uint x = 0; x < width; x += 16) {
    // Whole rows leave the swizzle as it is, and a move within a row only flips bits.
    const uint move =
        k_tile.is_k_major ? place_in(k_tile, x, 32 * slice) : place_in(k_tile, 16 * slice, 2 * x);
    const uint within = move % k_tile.panel_row_bytes;
    const uint address = from + (place ^ within) + (move - within);
    if (k_tile.is_k_major) {
      ptx_load_blocks(blocks + x / 4, address);
    } else {
      ptx_load_blocks_transposed(blocks + x / 4, address);
    }
  }
}

typedef struct {
  uint a[WARP_M / 4], b[WARP_N / 4];
} Slice;

// The order snakes, so that each product shares an operand with the one before.
WEFT_INLINE void multiply_slice(float accumulators[WARP_M / 16][WARP_N / 2], Slice* slice) {
#if IS_TF32
#pragma unroll
  for (uint i = 0; i < WARP_M / 4; ++i) slice->a[i] = ptx_round_to_tf32(slice->a[i]);
#pragma unroll
  for (uint j = 0; j < WARP_N / 4; ++j) slice->b[j] = ptx_round_to_tf32(slice->b[j]);
#define MMA_TYPE tf32
#else
#define MMA_TYPE OPERAND
#endif
#pragma unroll
  for (uint i = 0; i < WARP_M / 16; ++i) {
#pragma unroll
    for (uint turn = 0; turn < WARP_N / 8; ++turn) {
      const uint j = i % 2 == 0 ? turn : WARP_N / 8 - 1 - turn;
      PTX_MMA(MMA_TYPE, accumulators[i] + 4 * j, slice->a + 4 * i, slice->b + 2 * j);
    }
  }
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void gemm_mma(PRODUCT_PARAMETERS) {
  local uchar stages[STAGES * STAGE_BYTES] __attribute__((aligned(128)));
  const uint first_stage = ptx_shared_address(stages);

  const uint m = sizes.m, n = sizes.n;
  const Job job = job_at(get_group_id(0), m, n, k, split_length);
  const KTile a_k_tile = make_k_tile(A_IS_K_MAJOR, TILE_M),
              b_k_tile = make_k_tile(B_IS_K_MAJOR, TILE_N);
  Copier a_copier = make_copier(a_k_tile, MATRIX_AT(a, job.batch), a_strides.row, a_strides.column,
                                job.row, m, job);
  Copier b_copier = make_copier(b_k_tile, MATRIX_AT(b, job.batch), b_strides.column, b_strides.row,
                                job.column, n, job);
#pragma unroll
  for (uint i = 0; i < STAGES; ++i) {
    copy_k_tile(a_k_tile, &a_copier, first_stage + i * STAGE_BYTES);
    copy_k_tile(b_k_tile, &b_copier, first_stage + i * STAGE_BYTES + A_BYTES);
    ptx_commit_copies();
  }

  const uint warp = get_local_id(0) / 32, block = get_local_id(0) / 8 % 4;
  const uint top = warp / WARPS_ACROSS * WARP_M, left = warp % WARPS_ACROSS * WARP_N;
  const uint a_place = lane_place(a_k_tile, top, block % 2, block / 2);
  const uint b_place = lane_place(b_k_tile, left, block / 2, block % 2);
  float accumulators[WARP_M / 16][WARP_N / 2] = {{0}};
  Slice slices[2];
  uint stage = first_stage;
  PTX_AWAIT_COPIES_EXCEPT(STAGES - 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  load_slice(slices[0].a, a_k_tile, stage, a_place, WARP_M, 0);
  load_slice(slices[0].b, b_k_tile, stage + A_BYTES, b_place, WARP_N, 0);

#pragma unroll 1
  for (uint line = job.first_k; line < job.end_k; line += STEP_K) {
#pragma unroll
    for (uint slice = 0; slice < SLICES; ++slice) {
      const uint next = (slice + 1) % SLICES;
      const uint read_stage = stage;
      if (next == 0) {
        PTX_AWAIT_COPIES_EXCEPT(STAGES - 2);
        barrier(CLK_LOCAL_MEM_FENCE);
        stage =
            stage == first_stage + (STAGES - 1) * STAGE_BYTES ? first_stage : stage + STAGE_BYTES;
      }
      load_slice(slices[next % 2].a, a_k_tile, stage, a_place, WARP_M, next);
      load_slice(slices[next % 2].b, b_k_tile, stage + A_BYTES, b_place, WARP_N, next);
      if (next == 0) {
        copy_k_tile(a_k_tile, &a_copier, read_stage);
        copy_k_tile(b_k_tile, &b_copier, read_stage + A_BYTES);
        ptx_commit_copies();
      }
      multiply_slice(accumulators, &slices[slice % 2]);
    }
  }
  PTX_AWAIT_COPIES_EXCEPT(0);  // The last zeros must land while the group still owns its memory.

  const Output out = OUTPUT_AT(job.batch, job.split);
#pragma unroll
  for (uint i = 0; i < WARP_M / 16; ++i) {
    const Strip strip = strip_at(job.row + top + 16 * i, job.column + left, m, n);
    strip_epilogue(&out, strip, accumulators[i], WARP_N / 2);
    store_strip(&out, strip, accumulators[i], WARP_N / 2);
  }
}
