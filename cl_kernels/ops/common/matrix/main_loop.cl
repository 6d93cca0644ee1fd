// The main loop of the suite's GEMM and convolution on a matrix unit. A group multiplies TILE_M x k
// by k x TILE_N, and each of its warps keeps WARP_M x WARP_N accumulators. Two pipelines keep the
// unit busy:
//  - Local memory is a ring of STAGES stages, each with a k-tile of both operands. A stage is
//    filled again as soon as the group has read it.
//  - While one slice of 16 of k is multiplied, the next is loaded into registers.
//
// The kernel first includes <weft/ops/common/matrix/stage.cl>, and defines OPERAND_TYPE and a
// Copier with
//
//   void start_stage(Copier*, local ushort* stage);   which starts the copies of the next k-tile
//   void finish_stage(Copier*, local ushort* stage);
//
// They are called past the end of k too, which keeps the loop free of branches.
#pragma once

#define SLICES (TILE_K / 16)
#define STRIPS (WARP_M / 16)
#define STRIP_SUMS (WARP_N / 16 * WEFT_C_SIZE)

typedef struct {
  WeftMatrixA a[WARP_M / 16];
  WeftMatrixB b[WARP_N / 16];
} Slice;

// The warp's corner of the group's tile.
WEFT_INLINE WeftCell warp_corner(void) {
  return weft_cell(weft_matrix_warp() / WARPS_ACROSS * WARP_M,
                   weft_matrix_warp() % WARPS_ACROSS * WARP_N);
}

WEFT_INLINE void load_slice(Slice* slice, const local ushort* stage, uint k) {
  const KTile a = A_K_TILE, b = B_K_TILE;
  const WeftCell corner = warp_corner();
  WEFT_EACH(i, WARP_M / 16) {
    slice->a[i] =
        weft_panel_a(stage + a.start, a.panel, cell_in(a, corner.row, 0), cell_in(a, 16 * i, k),
                     a.is_k_major ? WEFT_ROW_MAJOR : WEFT_COLUMN_MAJOR);
  }
  WEFT_EACH(j, WARP_N / 16) {
    slice->b[j] =
        weft_panel_b(stage + b.start, b.panel, cell_in(b, corner.column, 0), cell_in(b, 16 * j, k),
                     b.is_k_major ? WEFT_COLUMN_MAJOR : WEFT_ROW_MAJOR);
  }
}

// The order snakes, so that each product shares an operand with the one before.
WEFT_INLINE void multiply_slice(float sums[STRIPS][STRIP_SUMS], Slice* slice) {
#if OPERAND_IS_TF32
  WEFT_EACH(i, WARP_M / 4)
  slice->a[i / 4].words[i % 4] = ptx_round_to_tf32(slice->a[i / 4].words[i % 4]);
  WEFT_EACH(j, WARP_N / 4)
  slice->b[j / 4].words[j % 4] = ptx_round_to_tf32(slice->b[j / 4].words[j % 4]);
#endif
  WEFT_EACH(i, STRIPS) WEFT_EACH(turn, WARP_N / 16) {
    const uint j = i % 2 == 0 ? turn : WARP_N / 16 - 1 - turn;
    WEFT_MMA(OPERAND_TYPE, sums[i] + j * WEFT_C_SIZE, slice->a[i], slice->b[j]);
  }
}

// Leaves the last stage's copies to be finished by `multiply_k_tiles`.
WEFT_INLINE void fill_stages(Copier* copier, local ushort* stages) {
  WEFT_EACH(i, STAGES) {
    if (i > 0) finish_stage(copier, stages + (i - 1) * STAGE_SIZE);
    start_stage(copier, stages + i * STAGE_SIZE);
    WEFT_COMMIT_COPIES();
  }
}

WEFT_INLINE void multiply_k_tiles(float sums[STRIPS][STRIP_SUMS], Copier* copier,
                                  local ushort* stages, uint k_tiles) {
  uint reading = 0, filling = (STAGES - 1) * STAGE_SIZE;
  Slice slices[2];
  WEFT_AWAIT_COPIES_EXCEPT(STAGES - 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  load_slice(&slices[0], stages, 0);

#pragma unroll 1
  for (; k_tiles > 0; --k_tiles) {
    WEFT_EACH(slice, SLICES) {
      const uint next = (slice + 1) % SLICES;
      if (next == 0) {
        finish_stage(copier, stages + filling);
        WEFT_AWAIT_COPIES_EXCEPT(STAGES - 2);
        barrier(CLK_LOCAL_MEM_FENCE);
        filling = reading;
        reading = reading == (STAGES - 1) * STAGE_SIZE ? 0 : reading + STAGE_SIZE;
      }
      load_slice(&slices[next % 2], stages + reading, 16 * next);
      if (next == 0) {
        start_stage(copier, stages + filling);
        WEFT_COMMIT_COPIES();
      }
      multiply_slice(sums, &slices[slice % 2]);
    }
  }
  WEFT_AWAIT_COPIES_EXCEPT(0);  // The last zeros must land while the group still owns its memory.
}
