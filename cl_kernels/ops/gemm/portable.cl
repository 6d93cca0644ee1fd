// GEMM on any GPU, in OpenCL C 1.2. Short floats become floats as they enter local memory.
//
// A group computes one tile of C (tile.cl) from k-tiles of A and B in local memory (k_tile.cl).
// While it multiplies one k-tile, the next is on its way from global memory to registers. Local
// memory holds STAGES (two) stages, used in turn, so one barrier for each k-tile is enough.

#include "k_tile.cl"

// A work-item's pieces on their way to local memory. A reader uses one of the two arrays: Intel's
// compiler would give an entry that lay in a vector all of the vector's registers.
typedef struct {
  Operand4 vectors[MAX_PIECES];
  Operand entries[MAX_PIECES];
} Held;

// Reads the work-item's share of the next k-tile, which has `depth` lines.
WEFT_INLINE void fetch(Reader* reader, Held* held, uint depth) {
#pragma unroll
  for (uint piece = 0; piece < MAX_PIECES; ++piece) {
    if (piece < reader->pieces) {
      const global Operand* from = piece_source(reader, piece);
      const bool exists = has_piece(reader, piece, depth);
      if (reader->vectors) {
        held->vectors[piece] = exists ? *(const global Operand4*)from : (Operand4)0;
      } else {
        held->entries[piece] = exists ? *from : 0;
      }
    }
  }
  next_k_tile(reader, depth);
}

WEFT_INLINE void deposit(const Reader* reader, const Held* held, local Accumulator* k_tile) {
#pragma unroll
  for (uint piece = 0; piece < MAX_PIECES; ++piece) {
    if (piece < reader->pieces) {
      local Accumulator* to = piece_target(reader, piece, k_tile);
      if (reader->vectors) {
        *(local Accumulator4*)to = WEFT_WIDEN(OPERAND, 4, held->vectors[piece]);
      } else {
        *to = WEFT_WIDEN(OPERAND, , held->entries[piece]);
      }
    }
  }
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void gemm_portable(
    PRODUCT_PARAMETERS) {
  local Accumulator stages[STAGES * STAGE_SIZE] __attribute__((aligned(4 * sizeof(Accumulator))));

  const uint m = sizes.m, n = sizes.n, batch = get_group_id(2);
  const Corner tile = tile_corner(n);
  const Corner item = item_corner();
  const Split split = group_split(k, split_length);
  a = MATRIX_AT(a, batch) + split.first_line * a_strides.column;
  b = MATRIX_AT(b, batch) + split.first_line * b_strides.row;
  Reader a_reader = make_reader(A_READ, TILE_M, tile.row, m, a, a_strides.row, a_strides.column);
  Reader b_reader = make_reader(B_READ, TILE_N, tile.column, n, b, b_strides.column, b_strides.row);

  Held a_held, b_held;
  fetch(&a_reader, &a_held, split.first_depth);
  fetch(&b_reader, &b_held, split.first_depth);

  Accumulator accumulators[ITEM_M][ITEM_N] = {{0}};
  for (int left = split.later_k_tiles; left >= 0; --left) {
    local Accumulator* a_k_tile = stages + (uint)left % STAGES * STAGE_SIZE;
    local Accumulator* b_k_tile = a_k_tile + A_K_TILE_SIZE;
    deposit(&a_reader, &a_held, a_k_tile);
    deposit(&b_reader, &b_held, b_k_tile);
    barrier(CLK_LOCAL_MEM_FENCE);

    if (left > 0) {
      fetch(&a_reader, &a_held, TILE_K);
      fetch(&b_reader, &b_held, TILE_K);
    }
#pragma unroll
    for (uint line = 0; line < TILE_K; ++line) {
      Fragments fragments;
      load_fragments(&fragments, a_k_tile + line * A_PITCH + item.row,
                     b_k_tile + line * B_PITCH + item.column);
      accumulate(accumulators, &fragments);
    }
  }
  const Output out = OUTPUT_AT(batch, split.index);
  store_accumulators(&out, accumulators, tile, item, m, n);
}
