// GEMM in f32 or f64 on NVIDIA GPUs of compute capability 8.0 and later, for any strides. It is in
// true single precision, or else ON_TENSOR_CORES (warp_tile.cl).
//
// A group computes one tile of C (tile.cl) from k-tiles of A and B in local memory (k_tile.cl). Two
// pipelines keep the multipliers busy:
//  - Local memory is a ring of STAGES stages. While one is multiplied, asynchronous copies fill the
//    others, a few pieces after each slice so that they never queue up.
//  - While one slice of k is multiplied, the next is loaded from local memory into registers.

#include <weft/ptx/async_copy.cl>

#include "k_tile.cl"

#if ON_TENSOR_CORES
#include "warp_tile.cl"
#else
// A slice is one line.
#define SLICES TILE_K
typedef Fragments Slice;
#define multiply_slice accumulate
#define item_blocks blocks_of_four

WEFT_INLINE void load_slice(Slice* slice, const local float* stage, uint line) {
  const Corner item = item_corner();
  load_fragments(slice, stage + item.row + line * A_PITCH,
                 stage + A_K_TILE_SIZE + item.column + line * B_PITCH);
}
#endif

// Starts one of `parts` equal parts of the work-item's copies for a k-tile of `depth` lines. Past
// the last k-tile nothing is `wanted`: copying zeros then keeps the main loop free of branches.
WEFT_INLINE void copy_k_tile(const Reader* reader, local Operand* k_tile, uint depth, bool wanted,
                             uint part, uint parts) {
#pragma unroll
  for (uint piece = 0; piece < MAX_PIECES; ++piece) {
    if (piece < reader->pieces && piece * parts / reader->pieces == part) {
      local Operand* to = piece_target(reader, piece, k_tile);
      const global Operand* from = piece_source(reader, piece);
      const bool exists = wanted && has_piece(reader, piece, depth);
      if (reader->vectors) {
        ptx_copy_async_float4((local float4*)to, (const global float4*)from, exists);
      } else {
        WEFT_JOIN(ptx_copy_async_, WEFT_VALUE(OPERAND))(to, from, exists);
      }
    }
  }
}

// The same for both operands. All the parts of one stage make one batch.
WEFT_INLINE void copy_stage(Reader* a, Reader* b, local Operand* stage, uint depth, bool wanted,
                            uint part, uint parts) {
  copy_k_tile(a, stage, depth, wanted, part, parts);
  copy_k_tile(b, stage + A_K_TILE_SIZE, depth, wanted, part, parts);
  if (part == parts - 1) {
    ptx_commit_copies();
    next_k_tile(a, depth);
    next_k_tile(b, depth);
  }
}

// Afterwards the oldest stage in flight has arrived, and the group has left the one before it.
WEFT_INLINE void await_stage(void) {
  PTX_AWAIT_COPIES_EXCEPT(STAGES - 2);
  barrier(CLK_LOCAL_MEM_FENCE);
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void gemm_nvidia(
    PRODUCT_PARAMETERS) {
  local Accumulator stages[STAGES * STAGE_SIZE] __attribute__((aligned(4 * sizeof(Accumulator))));

  const uint m = sizes.m, n = sizes.n, batch = get_group_id(2);
  const Corner tile = tile_corner(n);
  const Split split = group_split(k, split_length);
  a = MATRIX_AT(a, batch) + split.first_line * a_strides.column;
  b = MATRIX_AT(b, batch) + split.first_line * b_strides.row;
  Reader a_reader =
      make_reader(A_READ, TILE_M, tile.row, m, a, sizeof *a, a_strides.row, a_strides.column);
  Reader b_reader =
      make_reader(B_READ, TILE_N, tile.column, n, b, sizeof *b, b_strides.column, b_strides.row);

  copy_stage(&a_reader, &b_reader, stages, split.first_depth, true, 0, 1);
#pragma unroll
  for (int stage = 1; stage < STAGES - 1; ++stage) {
    copy_stage(&a_reader, &b_reader, stages + stage * STAGE_SIZE, TILE_K,
               stage <= split.later_k_tiles, 0, 1);
  }
  await_stage();

  Accumulator accumulators[ITEM_M][ITEM_N] = {{0}};
  Slice slices[2];
  load_slice(&slices[0], stages, 0);

  uint reading = 0;
  uint filling = (STAGES - 1) * STAGE_SIZE;
#pragma unroll 1
  for (int left = split.later_k_tiles; left >= 0; --left) {
#pragma unroll
    for (uint slice = 0; slice < SLICES; ++slice) {
      const uint next = (slice + 1) % SLICES;
      if (next == 0) {
        await_stage();
        filling = reading;
        reading = reading == (STAGES - 1) * STAGE_SIZE ? 0 : reading + STAGE_SIZE;
      }
      load_slice(&slices[next % 2], stages + reading, next);
      if (next != 0) {
        copy_stage(&a_reader, &b_reader, stages + filling, TILE_K, left >= STAGES - 1, slice,
                   SLICES - 1);
      }
      multiply_slice(accumulators, &slices[slice % 2]);
    }
  }
  PTX_AWAIT_COPIES_EXCEPT(0);  // The last zeros must land while the group still owns its memory.
  const Output out = OUTPUT_AT(split.index);
  store_accumulators(&out, accumulators, tile, item_blocks(), m, n);
}
