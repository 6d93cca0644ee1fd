// GEMM with very few rows on any GPU, where all the time goes into reading B once.
//
// A group owns all ROWS rows of ITEMS_ACROSS * ITEM_COLUMNS columns. Its work-items form a grid,
// ITEMS_ACROSS wide and ITEMS_DEEP along k. Each takes blocks of ITEM_DEPTH x ITEM_COLUMNS straight
// from B into registers.
//
// PACKS says along which side of such a block its entries are 16 aligned bytes. Past the edges of
// C, the last row or column is used again, and the sums that this spoils are never stored.
#include "skinny_sums.cl"

#define PACKS_NONE 0
#define PACKS_ALONG_K 1  // A's rows have such packs too.
#define PACKS_ALONG_N 2

typedef WEFT_STORED(B_TYPE) EntryB;

// `b` is the line of B where the block starts. It arrives column by column.
WEFT_INLINE void load_block(Accumulator* block, const global EntryB* b, ulong column_stride,
                            ulong column, ulong n) {
#if PACKS == PACKS_ALONG_N
  LOAD_ENTRIES(B_TYPE, block, b + column_in_b(min(column, n - ITEM_COLUMNS)), ITEM_COLUMNS);
#else
#pragma unroll
  for (uint j = 0; j < ITEM_COLUMNS; ++j) {
    LOAD_ENTRIES(B_TYPE, block + j * ITEM_DEPTH,
                 b + column_in_b(min(column + j, n - 1)) * column_stride, ITEM_DEPTH);
  }
#endif
}

WEFT_INLINE void add_products(Accumulator accumulators[ITEM_COLUMNS],
                              const Accumulator operands[ITEM_DEPTH], const Accumulator* block) {
#pragma unroll
  for (uint j = 0; j < ITEM_COLUMNS; ++j) {
#pragma unroll
    for (uint p = 0; p < ITEM_DEPTH; ++p)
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
  const ulong end = min(k, (split + 1) * split_length);
  a = MATRIX_AT(a, batch);
  b = MATRIX_AT(b, batch);
#ifdef HAS_NORM
  local RowMoments room[GROUP_SIZE];
  NormRow norm_rows[ROWS];
  SUMMARIZE_ROWS(norm_rows, room);
#endif

  Accumulator accumulators[ROWS][ITEM_COLUMNS] = {{0}};
#if PACKS == PACKS_ALONG_K
#pragma unroll 2
#else
#pragma unroll 8
#endif
  for (ulong line = split * split_length + item / ITEMS_ACROSS * ITEM_DEPTH; line < end;
       line += ITEMS_DEEP * ITEM_DEPTH) {
    Accumulator block[ITEM_COLUMNS * ITEM_DEPTH];
    load_block(block, b + line * b_strides.row, b_strides.column, column, n);
#pragma unroll
    for (uint row = 0; row < ROWS; ++row) {
      Accumulator operands[ITEM_DEPTH];
#ifdef HAS_NORM
      load_normalized(operands, norm_rows + row, line, ITEM_DEPTH);
#else
      LOAD_ENTRIES(A_TYPE, operands,
                   a + min((ulong)row, m - 1) * a_strides.row + line * a_strides.column,
                   ITEM_DEPTH);
#endif
      add_products(accumulators[row], operands, block);
    }
  }

  const Output out = OUTPUT_AT(split);
  store_totals(&out, accumulators, totals, 0, left, m, n);
}
