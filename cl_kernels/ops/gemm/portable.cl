// GEMM on any GPU, in OpenCL C 1.2. Short floats become floats as they enter local memory.
//
// A group computes one tile of C (tile.cl) from k-tiles of A and B in local memory (k_tile.cl).
// While it multiplies one k-tile, the next is on its way from global memory to registers. Local
// memory holds STAGES (two) stages, used in turn, so one barrier for each k-tile is enough.

#include "k_tile.cl"

// A work-item's pieces on their way to local memory, as f16 or bf16 if `is_short`. A reader uses
// one of the arrays: Intel's compiler would give an entry that lay in a vector all of its
// registers.
typedef struct {
  bool is_short;
  Accumulator4 vectors[MAX_PIECES];
  Accumulator entries[MAX_PIECES];
  ushort4 short_vectors[MAX_PIECES];
  ushort short_entries[MAX_PIECES];
} Held;

// If both operands are short, they are alike.
#if WEFT_BYTES(A_TYPE) == 2
#define SHORT_TYPE A_TYPE
#elif WEFT_BYTES(B_TYPE) == 2
#define SHORT_TYPE B_TYPE
#else
#define SHORT_TYPE bf16
#endif

// Reads the work-item's share of the next k-tile, which has `depth` lines.
WEFT_INLINE void fetch(Reader* reader, Held* held, uint depth) {
#pragma unroll
  for (uint piece = 0; piece < MAX_PIECES; ++piece) {
    if (piece < reader->pieces) {
      const global void* from = piece_source(reader, piece);
      const bool exists = has_piece(reader, piece, depth);
      if (reader->vectors && held->is_short) {
        held->short_vectors[piece] = exists ? *(const global ushort4*)from : (ushort4)0;
      } else if (reader->vectors) {
        held->vectors[piece] = exists ? *(const global Accumulator4*)from : (Accumulator4)0;
      } else if (held->is_short) {
        held->short_entries[piece] = exists ? *(const global ushort*)from : 0;
      } else {
        held->entries[piece] = exists ? *(const global Accumulator*)from : 0;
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
      if (reader->vectors && held->is_short) {
        *(local float4*)to = WEFT_WIDEN(SHORT_TYPE, 4, held->short_vectors[piece]);
      } else if (reader->vectors) {
        *(local Accumulator4*)to = held->vectors[piece];
      } else {
        *to = held->is_short ? WEFT_WIDEN(SHORT_TYPE, , held->short_entries[piece])
                             : held->entries[piece];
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
  Reader a_reader =
      make_reader(A_READ, TILE_M, tile.row, m, a, sizeof *a, a_strides.row, a_strides.column);
  Reader b_reader =
      make_reader(B_READ, TILE_N, tile.column, n, b, sizeof *b, b_strides.column, b_strides.row);

  Held a_held, b_held;
  a_held.is_short = sizeof *a == 2;
  b_held.is_short = sizeof *b == 2;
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
  const Output out = OUTPUT_AT(split.index);
  store_accumulators(&out, accumulators, tile, blocks_of_four(), m, n);
}
