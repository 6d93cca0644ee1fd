// The part of C that a work-group and each of its work-items own, in the GPU kernels.
//
// A group owns a tile of TILE_M x TILE_N entries. A work-item keeps ITEM_M x ITEM_N of them in
// registers, as blocks of 4 x 4 that are spread evenly over the tile, so that neighbouring
// work-items read neighbouring vectors of local memory and write neighbouring ones of C.
//
// Defines: TILE_M, TILE_N, ITEM_M, ITEM_N, and C_VECTORS, true if C's rows are aligned fours.
#pragma once

#include "product.cl"

typedef WEFT_VECTOR(OPERAND, 4) Accumulator4;
typedef WEFT_JOIN(WEFT_STORED(RESULT), 4) Result4;

#define ITEMS_DOWN (TILE_M / ITEM_M)
#define ITEMS_ACROSS (TILE_N / ITEM_N)
#define GROUP_SIZE (ITEMS_DOWN * ITEMS_ACROSS)

typedef struct {
  uint row, column;
} Corner;

// A work-item's entries of one column of A and of the matching row of B.
typedef struct {
  Accumulator a[ITEM_M], b[ITEM_N];
} Fragments;

// Where the group's tile starts in C, which has n columns.
WEFT_INLINE Corner tile_corner(uint n) {
  const uint group = get_group_id(0);
  const uint tiles_across = WEFT_CEIL_DIV(n, TILE_N);
  const uint tiles_above = group / tiles_across;
  // No `%` here: LLVM joins it to the division with a `freeze`, which Oclgrind cannot check.
  const uint padded_n = (n + TILE_N - 1) & -TILE_N;
  const Corner corner = {tiles_above * TILE_M, group * TILE_N - tiles_above * padded_n};
  return corner;
}

// Where the work-item's first block starts in the tile. Four consecutive work-items form a square,
// so that each shares its operands of A with one neighbour and those of B with another: local
// memory serves such pairs with one access.
WEFT_INLINE Corner item_corner(void) {
  const uint item = get_local_id(0);
  const uint square = item / 4;
  const uint squares_across = ITEMS_ACROSS / 2;
  const Corner corner = {4 * (square / squares_across * 2 + item / 2 % 2),
                         4 * (square % squares_across * 2 + item % 2)};
  return corner;
}

WEFT_INLINE void load_four(Accumulator* to, const local Accumulator* from) {
  const Accumulator4 four = *(const local Accumulator4*)from;
  to[0] = four.s0;
  to[1] = four.s1;
  to[2] = four.s2;
  to[3] = four.s3;
}

// `a` and `b` point at the work-item's first entries in one line of each k-tile.
WEFT_INLINE void load_fragments(Fragments* fragments, const local Accumulator* a,
                                const local Accumulator* b) {
#pragma unroll
  for (uint i = 0; i < ITEM_M; i += 4) load_four(fragments->a + i, a + i * ITEMS_DOWN);
#pragma unroll
  for (uint j = 0; j < ITEM_N; j += 4) load_four(fragments->b + j, b + j * ITEMS_ACROSS);
}

// Adds the operands' outer product. The order snakes down one column and up the next, so that each
// multiply-add shares an operand with the one before and has one register fewer to fetch.
WEFT_INLINE void accumulate(Accumulator accumulators[ITEM_M][ITEM_N], const Fragments* fragments) {
#pragma unroll
  for (uint j = 0; j < ITEM_N; ++j) {
#pragma unroll
    for (uint turn = 0; turn < ITEM_M; ++turn) {
      const uint i = j % 2 == 0 ? turn : ITEM_M - 1 - turn;
      accumulators[i][j] += fragments->a[i] * fragments->b[j];
    }
  }
}

WEFT_INLINE void store_four(const Output* out, const Accumulator* accumulators, uint row,
                            uint column) {
  global Result4* to = (global Result4*)(out->c + row * out->row_stride + column);
  Accumulator4 values = out->alpha * (Accumulator4)(accumulators[0], accumulators[1],
                                                    accumulators[2], accumulators[3]);
  if (out->beta != 0) values += out->beta * WEFT_WIDEN(RESULT, 4, *to);
  values = (Accumulator4)(epilogue(out, values.s0, row, column),
                          epilogue(out, values.s1, row, column + 1),
                          epilogue(out, values.s2, row, column + 2),
                          epilogue(out, values.s3, row, column + 3));
  *to = WEFT_NARROW(RESULT, 4, values);
}

// Where a work-item's entries lie in the tile. All but the first's place is constant.
typedef struct {
  Corner first, size, spacing;
} Blocks;

WEFT_INLINE Blocks blocks_of_four(void) {
  const Blocks blocks = {item_corner(), {4, 4}, {4 * ITEMS_DOWN, 4 * ITEMS_ACROSS}};
  return blocks;
}

// Stores those of the work-item's entries that lie within m x n.
WEFT_INLINE void store_accumulators(const Output* out, Accumulator accumulators[ITEM_M][ITEM_N],
                                    Corner tile, Blocks blocks, uint m, uint n) {
  const Corner size = blocks.size, spacing = blocks.spacing;
#pragma unroll
  for (uint i = 0; i < ITEM_M; ++i) {
    const uint row = tile.row + blocks.first.row + i / size.row * spacing.row + i % size.row;
#pragma unroll
    for (uint j = 0; j < ITEM_N; j += C_VECTORS ? 4 : 1) {
      const uint column =
          tile.column + blocks.first.column + j / size.column * spacing.column + j % size.column;
      if (row < m && column < n) {
#if C_VECTORS
        store_four(out, accumulators[i] + j, row, column);
#else
        store_result(out, accumulators[i][j], row, column);
#endif
      }
    }
  }
}
