// The textbook GEMM, as a baseline: each work-item owns one entry of C, and reads a row of A and a
// column of B from global memory.
#include <weft/common/compensated.cl>

#include "product.cl"

// So many products are added in sequence, and those sums with compensation.
#define RUN 256

kernel void gemm_naive(PRODUCT_PARAMETERS) {
  FOR_EACH_ENTRY(batch, row, column) {
    const global Operand* a_row = MATRIX_AT(a, batch) + row * a_strides.row;
    const global Operand* b_column = MATRIX_AT(b, batch) + column * b_strides.column;
    Accumulator sum = 0, excess = 0;
    for (ulong i = 0; i < k;) {
      Accumulator run = 0;
      for (const ulong end = min(i + RUN, k); i < end; ++i) {
        run += WEFT_LOAD(OPERAND, a_row + i * a_strides.column) *
               WEFT_LOAD(OPERAND, b_column + i * b_strides.row);
      }
      WEFT_ADD_COMPENSATED(Accumulator, sum, excess, run);
    }
    const Output out = OUTPUT_AT(batch, 0);
    store_result(&out, sum, row, column);
  }
}
