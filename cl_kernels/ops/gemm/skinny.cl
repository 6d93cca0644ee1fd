// GEMM with very few rows on any GPU, where all the time goes into reading B once.
//
// A group owns all ROWS rows of ITEMS_ACROSS * ITEM_COLUMNS columns. Its work-items form a grid,
// ITEMS_ACROSS wide and ITEMS_DEEP along k. Each takes blocks of ITEM_DEPTH x ITEM_COLUMNS straight
// from B into registers, STAGES at a time. The first are on their way while a fused norm is worked
// out.
//
// PACKS says along which side of such a block its entries are 16 aligned bytes. Past the edges of
// C, the last row or column is used again, and the sums that this spoils are never stored.
#include "skinny_sums.cl"

#define PACKS_NONE 0
#define PACKS_ALONG_K 1  // With A_HAS_PACKS, A's rows have such packs too.
#define PACKS_ALONG_N 2

typedef WEFT_STORED(B_TYPE) EntryB;

#ifdef WEFT_USE_PTX
#include <weft/ptx/streaming.cl>
#define LOAD_ONCE(from) ptx_load_streaming((const global uint4*)(from))
#else
#define LOAD_ONCE(from) (*(const global uint4*)(from))
#endif

#define STEP (ITEMS_DEEP * ITEM_DEPTH)
#define BLOCK_SIZE (ITEM_COLUMNS * ITEM_DEPTH)
#define EACH(index, count) _Pragma("unroll") for (uint index = 0; index < (count); ++index)

// A block as B holds it, column by column.
#if PACKS == PACKS_NONE
typedef EntryB Piece;
#define PIECES BLOCK_SIZE
#else
typedef uint4 Piece;
#define PIECES (BLOCK_SIZE / WEFT_PACK(B_TYPE))
#endif

// `b` is the line of B where the block starts.
WEFT_INLINE void load_block(Piece block[PIECES], const global EntryB* b, ulong column_stride,
                            ulong column, ulong n) {
#if PACKS == PACKS_ALONG_N
  block[0] = LOAD_ONCE(b + column_in_b(min(column, n - ITEM_COLUMNS)));
#elif PACKS == PACKS_ALONG_K
  EACH(j, PIECES) block[j] = LOAD_ONCE(b + column_in_b(min(column + j, n - 1)) * column_stride);
#else
  EACH(j, PIECES) block[j] = b[column_in_b(min(column + j, n - 1)) * column_stride];
#endif
}

// One for each step, as far as there are `lines`.
WEFT_INLINE void load_blocks(Piece blocks[STAGES][PIECES], const global EntryB* b,
                             ulong line_stride, ulong column_stride, ulong column, ulong n,
                             uint lines) {
  EACH(stage, STAGES) {
    if (stage * STEP < lines)
      load_block(blocks[stage], b + stage * STEP * line_stride, column_stride, column, n);
  }
}

WEFT_INLINE void widen_block(Accumulator values[BLOCK_SIZE], const Piece block[PIECES]) {
  EACH(j, PIECES) {
#if PACKS == PACKS_NONE
    values[j] = WEFT_WIDEN(B_TYPE, , block[j]);
#else
    WEFT_JOIN(vstore, WEFT_PACK(B_TYPE))
    (WEFT_WIDEN(B_TYPE, WEFT_PACK(B_TYPE), WEFT_AS_PACK(B_TYPE)(block[j])), j, values);
#endif
  }
}

WEFT_INLINE void add_products(Accumulator accumulators[ITEM_COLUMNS],
                              const Accumulator operands[ITEM_DEPTH], const Accumulator* block) {
  EACH(j, ITEM_COLUMNS) EACH(p, ITEM_DEPTH) {
    accumulators[j] += operands[p] * block[j * ITEM_DEPTH + p];
  }
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void gemm_skinny(
    PRODUCT_PARAMETERS) {
  local Accumulator totals[GROUP_SIZE * ITEM_COLUMNS];

  const ulong m = sizes.m, n = sizes.n, split = get_group_id(1), batch = get_group_id(2);
  const uint item = get_local_id(0);
  const ulong left = get_group_id(0) * GROUP_COLUMNS;
  const ulong column = left + item % ITEMS_ACROSS * ITEM_COLUMNS;
  // The work-item's first line of k, and how many of the split's there are from that on.
  const ulong first = split * split_length + item / ITEMS_ACROSS * ITEM_DEPTH;
  const uint lines = sub_sat(min(k, (split + 1) * split_length), first);
  a = MATRIX_AT(a, batch) + first * a_strides.column;
  const ulong line_stride = PACKS == PACKS_ALONG_K ? 1 : b_strides.row;
  b = MATRIX_AT(b, batch) + first * line_stride;

  Piece blocks[STAGES][PIECES];
  load_blocks(blocks, b, line_stride, b_strides.column, column, n, lines);
#ifdef HAS_NORM
  local RowMoments room[GROUP_SIZE];
  NormRow norm_rows[ROWS];
  SUMMARIZE_ROWS(norm_rows, room);
#endif

  Accumulator accumulators[ROWS][ITEM_COLUMNS] = {{0}};
#pragma unroll 1
  for (uint done = 0; done < lines; done += STAGES * STEP) {
    // With no branch around them, these loads go out together.
    Accumulator operands[STAGES][ROWS][ITEM_DEPTH];
    EACH(stage, STAGES) EACH(row, ROWS) {
      const uint line = done + (stage * STEP < lines - done ? stage * STEP : 0);
#ifdef HAS_NORM
      load_normalized(operands[stage][row], norm_rows + row, first + line, ITEM_DEPTH);
#else
      const global WEFT_STORED(A_TYPE)* entries =
          a + min((ulong)row, m - 1) * a_strides.row + line * a_strides.column;
      if (A_HAS_PACKS) {
        LOAD_ENTRIES(A_TYPE, operands[stage][row], entries, ITEM_DEPTH);
      } else {
        EACH(p, ITEM_DEPTH)
        operands[stage][row][p] = WEFT_LOAD(A_TYPE, entries + p * a_strides.column);
      }
#endif
    }
    EACH(stage, STAGES) {
      if (stage * STEP >= lines - done) continue;
      Accumulator block[BLOCK_SIZE];
      widen_block(block, blocks[stage]);
      EACH(row, ROWS) add_products(accumulators[row], operands[stage][row], block);
    }
    const uint next = done + STAGES * STEP;
    load_blocks(blocks, b + next * line_stride, line_stride, b_strides.column, column, n,
                sub_sat(lines, next));
  }

  const Output out = OUTPUT_AT(split);
  store_totals(&out, accumulators, totals, 0, left, m, n);
}
