// The reduction of split-K. Here A holds the splits' partial sums, k is their number and B is not
// used. A work-item owns one entry of C, and adds its splits in order, so that every run gives the
// same bits.
#include <weft/common/compensated.cl>

#include "product.cl"

WEFT_INLINE Accumulator sum_of_splits(const global Operand* first, ulong step, uint count) {
  Accumulator sum = 0, excess = 0;
#pragma unroll 8
  for (uint split = 0; split < count; ++split)
    WEFT_ADD_COMPENSATED(Accumulator, sum, excess, first[split * step]);
  return sum;
}

// Comes first if the splits are many and the entries few. Here C is the partial sums, with k rows
// in all. Each of its first m rows, which are those of a few splits, gains every m-th row after it.
kernel void gemm_fold(PRODUCT_PARAMETERS) {
  FOR_EACH_ENTRY(batch, row, column) {
    global Operand* first = (global Operand*)MATRIX_AT(c, batch) + row * sizes.n + column;
    *first = sum_of_splits(first, sizes.m * sizes.n, WEFT_CEIL_DIV(k - row, sizes.m));
  }
}

kernel void gemm_combine(PRODUCT_PARAMETERS) {
  FOR_EACH_ENTRY(batch, row, column) {
    const global Operand* first = MATRIX_AT(a, batch) + row * sizes.n + column;
    const Accumulator sum = sum_of_splits(first, sizes.m * sizes.n, k);
    const Output out = OUTPUT_AT(0);
    store_result(&out, sum, row, column);
  }
}
