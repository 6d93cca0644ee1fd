// GEMM in f16 or bf16 on any matrix unit, and in TF32 on NVIDIA's. A group has one job (jobs.cl),
// and runs <weft/ops/common/matrix/main_loop.cl>.

#include <weft/ops/common/matrix/stage.cl>

#include "jobs.cl"

#define OPERAND_IS_TF32 (WEFT_BYTES(OPERAND) == 4)
#if OPERAND_IS_TF32
#define OPERAND_TYPE tf32
#else
#define OPERAND_TYPE OPERAND
#endif
// The entries along k in a k-tile.
#define STEP_K (2 * TILE_K / WEFT_BYTES(OPERAND))

// A work-item's way through one operand.
typedef struct {
  const global uchar* next;
  ulong row_stride;  // In bytes.
  int rows_left;     // From `next` to the edges of the matrix, or of the job's split of k.
  int columns_left;
} Reader;

typedef struct {
  Reader a, b;
  uint4 a_held[MOST_COPIES(TILE_M)], b_held[MOST_COPIES(TILE_N)];
} Copier;

WEFT_INLINE Reader make_reader(KTile k_tile, const global Operand* matrix, ulong width_stride,
                               ulong k_stride, uint x, uint width, Job job) {
  const WeftCell pack = first_pack(k_tile);
  const uint row = pack.row + (k_tile.is_k_major ? x : job.first_k);
  const uint column = 2 * pack.column / WEFT_BYTES(OPERAND) + (k_tile.is_k_major ? job.first_k : x);
  const ulong row_stride = k_tile.is_k_major ? width_stride : k_stride;
  const Reader reader = {(const global uchar*)(matrix + row * row_stride + column),
                         row_stride * WEFT_BYTES(OPERAND),
                         (k_tile.is_k_major ? width : job.end_k) - row,
                         (k_tile.is_k_major ? job.end_k : width) - column};
  return reader;
}

// Whatever lies past an edge becomes zeros.
WEFT_INLINE void start_k_tile(KTile k_tile, Reader* reader, uint4* held, uint copies,
                              local ushort* stage) {
  const uint bytes = clamp(reader->columns_left, 0, WEFT_PACK(OPERAND)) * WEFT_BYTES(OPERAND);
  WEFT_EACH(copy, copies) {
    const int row = copy * row_spacing(k_tile);
    if (has_copy(k_tile, copy)) {
      weft_start_copy(held + copy, copy_target(k_tile, stage, copy),
                      reader->next + row * reader->row_stride, row < reader->rows_left ? bytes : 0);
    }
  }
  if (k_tile.is_k_major) {
    reader->next += 2 * TILE_K;
    reader->columns_left -= STEP_K;
  } else {
    reader->next += STEP_K * reader->row_stride;
    reader->rows_left -= STEP_K;
  }
}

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

  const Output out = OUTPUT_AT(job.batch, job.split);
  const WeftCell corner = warp_corner();
  WEFT_EACH(i, STRIPS) {
    const Strip strip = strip_at(job.row + corner.row + 16 * i, job.column + corner.column, m, n);
    strip_epilogue(&out, strip, accumulators[i], STRIP_SUMS);
    store_strip(&out, strip, accumulators[i], STRIP_SUMS);
  }
}
