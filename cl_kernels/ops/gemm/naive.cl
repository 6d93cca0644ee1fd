// The textbook GEMM, as a baseline: each work-item owns one entry of C, and reads a row of A and a
// column of B from global memory.
#include <weft/common/compensated.cl>

#include "product.cl"

// So many products are added in sequence, and those sums with compensation.
#define RUN 256

#ifdef WEIGHTS
#include <weft/ops/common/quantized/pairs.cl>
#endif

WEFT_INLINE Accumulator b_entry(const global WEFT_STORED(B_TYPE) * column, ulong k, ulong stride) {
#ifdef WEIGHTS
  const float2 pair =
      weight_pair_at(column + k / BLOCK_WEIGHTS * BLOCK_BYTES, k % BLOCK_WEIGHTS / 2 * 2, 0);
  return k % 2 == 0 ? pair.x : pair.y;
#else
  return WEFT_LOAD(B_TYPE, column + k * stride);
#endif
}

kernel void gemm_naive(PRODUCT_PARAMETERS) {
  FOR_EACH_ENTRY(batch, row, column) {
    const global WEFT_STORED(A_TYPE)* a_row = MATRIX_AT(a, batch) + row * a_strides.row;
    const global WEFT_STORED(B_TYPE)* b_column = MATRIX_AT(b, batch) + column * b_strides.column;
    Accumulator sum = 0, excess = 0;
    for (ulong i = 0; i < k;) {
      Accumulator run = 0;
      for (const ulong end = min(i + RUN, k); i < end; ++i) {
        run +=
            WEFT_LOAD(A_TYPE, a_row + i * a_strides.column) * b_entry(b_column, i, b_strides.row);
      }
      WEFT_ADD_COMPENSATED(Accumulator, sum, excess, run);
    }
    const Output out = OUTPUT_AT(0);
    store_result(&out, sum, row, column);
  }
}
