// GEMM in f16 or bf16 on any matrix unit, and in TF32 on NVIDIA's. A group has one job (jobs.cl),
// and runs <weft/ops/common/matrix/main_loop.cl>.
//
// Defines: A_RUN and B_RUN, the numbers up to a pack's that divide the start of each of that
// operand's rows; and C_IS_STAGED, if C's rows of 16-bit numbers are not whole packs, and so go by
// way of local memory to be written along.

#include "shifting_reader.cl"

#define MOST_OF_EITHER MOST_COPIES(TILE_M > TILE_N ? TILE_M : TILE_N)

// One operand's k-tile on its way.
typedef struct {
  Reader reader;
  uint4 packs[MOST_OF_EITHER];
  // If its rows do not start at packs.
  Straddle straddles[MOST_OF_EITHER];
  const global Operand* end;
} Transfer;

typedef struct {
  Transfer a, b;
  int k_tiles_left;  // With the one on its way.
} Copier;

#define IS_SHIFTED(run) ((run) < WEFT_PACK(OPERAND))

// Shifting takes too long to be spent on k-tiles past the end, which nothing multiplies.
WEFT_INLINE bool is_done(const Copier* copier) {
  return (IS_SHIFTED(A_RUN) || IS_SHIFTED(B_RUN)) && copier->k_tiles_left <= 0;
}

WEFT_INLINE void start(KTile k_tile, uint run, uint copies, Transfer* own, local ushort* stage) {
  if (IS_SHIFTED(run))
    start_shifted(k_tile, &own->reader, run, own->end, own->straddles, copies);
  else
    start_k_tile(k_tile, &own->reader, own->packs, copies, stage);
}

WEFT_INLINE void finish(KTile k_tile, uint run, uint copies, Transfer* own, local ushort* stage) {
  if (IS_SHIFTED(run))
    finish_shifted(k_tile, &own->reader, run, own->straddles, copies, stage);
  else
    finish_k_tile(k_tile, own->packs, copies, stage);
}

WEFT_INLINE void start_stage(Copier* copier, local ushort* stage) {
  if (is_done(copier)) return;
  start(A_K_TILE, A_RUN, MOST_COPIES(TILE_M), &copier->a, stage);
  start(B_K_TILE, B_RUN, MOST_COPIES(TILE_N), &copier->b, stage);
}

WEFT_INLINE void finish_stage(Copier* copier, local ushort* stage) {
  if (is_done(copier)) return;
  finish(A_K_TILE, A_RUN, MOST_COPIES(TILE_M), &copier->a, stage);
  finish(B_K_TILE, B_RUN, MOST_COPIES(TILE_N), &copier->b, stage);
  --copier->k_tiles_left;
}

#include <weft/ops/common/matrix/main_loop.cl>

#define STAGED_PITCH (WARP_N + WEFT_PACK_NUMBERS)

#if C_IS_STAGED
#if C_RUN == 1
typedef ushort Piece;
#else
typedef uint Piece;
#endif

// The whole group takes part, each warp with 16 rows of its own in `room`.
WEFT_INLINE void store_staged(const Output* out, uint top, uint left, uint m, uint n,
                              const float* results, local ushort* room) {
  room += weft_matrix_warp() * 16 * STAGED_PITCH;
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint i = 0; i < STRIP_SUMS; i += WEFT_MATRIX_RUN) {
    *(local WeftRun*)(room + weft_c_row(i) * STAGED_PITCH + weft_c_column(i)) =
        WEFT_ROUND_RUN(RESULT, results + i);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (top >= m || left >= n) return;

  const uint step = WEFT_MATRIX_LANES * sizeof(Piece) / 2,
             own = weft_matrix_lane() * sizeof(Piece) / 2;
  const uint own_row = own / WARP_N, own_column = own % WARP_N;
  const int rows = m - top - own_row, columns = n - left - own_column;
  const local ushort* from = room + own_row * STAGED_PITCH + own_column;
  global Result* to = out->c + (top + own_row) * out->row_stride + left + own_column;
  WEFT_EACH(turn, 16 * WARP_N / step) {
    const int row = turn * step / WARP_N, column = turn * step % WARP_N;
    if (row < rows && column < columns) {
      *(global Piece*)(to + row * out->row_stride + column) =
          *(const local Piece*)(from + row * STAGED_PITCH + column);
    }
  }
}
#endif

// Past the last entry of a kernel's parameter, whose matrices are of that size.
#define END_OF(name, rows, columns)                                            \
  (MATRIX_AT(name, batch_count(sizes) - 1) + ((rows)-1) * name##_strides.row + \
   ((columns)-1) * name##_strides.column + 1)

kernel WEFT_MATRIX_KERNEL(WARPS) void gemm_mma(PRODUCT_PARAMETERS) {
  local ushort stages[STAGES * STAGE_SIZE] __attribute__((aligned(128)));
  const uint m = sizes.m, n = sizes.n;
  const Job job = job_at(get_group_id(0), m, n, k, split_length);
  const uint k_tiles = WEFT_CEIL_DIV(job.end_k - job.first_k, STEP_K);
  Copier copier;
  copier.k_tiles_left = k_tiles;
  copier.a.reader = make_reader(A_K_TILE, MATRIX_AT(a, job.batch), a_strides.row, a_strides.column,
                                job.row, m, job);
  copier.b.reader = make_reader(B_K_TILE, MATRIX_AT(b, job.batch), b_strides.column, b_strides.row,
                                job.column, n, job);
  copier.a.end = END_OF(a, m, k);
  copier.b.end = END_OF(b, k, n);
  fill_stages(&copier, stages);

  float accumulators[STRIPS][STRIP_SUMS] = {{0}};
  multiply_k_tiles(accumulators, &copier, stages, k_tiles);

  const uint batch = job.batch;
  const Output out = OUTPUT_AT(job.split);
  const WeftCell corner = warp_corner();
  WEFT_EACH(i, STRIPS) {
    const uint top = job.row + corner.row + 16 * i, left = job.column + corner.column;
    const Strip strip = strip_at(top, left, m, n);
    strip_epilogue(&out, strip, accumulators[i], STRIP_SUMS);
#if C_IS_STAGED
    store_staged(&out, top, left, m, n, accumulators[i], stages);
#else
    store_strip(&out, strip, accumulators[i], STRIP_SUMS);
#endif
  }
}
