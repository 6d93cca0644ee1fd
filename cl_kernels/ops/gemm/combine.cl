// The reduction of split-K. Here A holds the splits' partial sums, k is their number and B is not
// used. A work-item owns one entry of C, and adds its splits in order, so that every run gives the
// same bits.
#include <weft/common/compensated.cl>

#include "product.cl"

kernel void gemm_combine(PRODUCT_PARAMETERS) {
  FOR_EACH_ENTRY(batch, row, column) {
    const global Operand* first = MATRIX_AT(a, batch) + row * sizes.n + column;
    Accumulator sum = 0, excess = 0;
#pragma unroll 8
    for (uint split = 0; split < (uint)k; ++split)
      WEFT_ADD_COMPENSATED(Accumulator, sum, excess, first[split * sizes.m * sizes.n]);
    const Output out = OUTPUT_AT(0);
    store_result(&out, sum, row, column);
  }
}
