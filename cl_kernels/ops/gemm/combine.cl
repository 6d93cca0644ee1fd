// The last step of a product that was cut into parts along k. Here A holds the parts' sums, k is
// their number and B is not used. A work-item owns one entry of C, and adds its parts in order, so
// that every run gives the same bits.
#include <weft/common/compensated.cl>

#include "product.cl"

kernel void gemm_combine(PRODUCT_PARAMETERS) {
  FOR_EACH_ENTRY(batch, row, column) {
    const global Factor* first = MATRIX_AT(a, batch) + row * sizes.s1 + column;
    Sum sum = 0, excess = 0;
#pragma unroll 8
    for (uint part = 0; part < (uint)k; ++part)
      WEFT_ADD_COMPENSATED(Sum, sum, excess, first[part * sizes.s0 * sizes.s1]);
    const Output out = OUTPUT_AT(batch, 0);
    store_result(&out, sum, row, column);
  }
}
