// The back end `plain` of <weft/common/matrix.cl>: OpenCL C 1.2, for any device.
//
// Each of 16 lanes has one row of A and of C, and all of B. So no lane needs another, and on a CPU
// a row is two vectors.
#pragma once

#define WEFT_MATRIX_LANES 16
#define WEFT_MATRIX_ATTRIBUTES
#define WEFT_A_WORDS 8
#define WEFT_B_WORDS 128
#define WEFT_MATRIX_RUN 8
#define WEFT_B_RUN_DOWN 8
#define WEFT_B_RUN_ACROSS 8
#define WEFT_ROW_LANES 1

WEFT_INLINE WeftCell weft_c_place(uint lane, uint i) {
  return weft_cell(lane, i);
}

#define weft_a_place weft_c_place

WEFT_INLINE WeftCell weft_b_place(uint lane, uint i) {
  return weft_cell(i / 16, i % 16);
}

// Lanes may go their own ways here.
WEFT_INLINE bool weft_matrix_any(bool vote) {
  return vote;
}

#define WEFT_EIGHT(type, eighth, words) WEFT_WIDEN(type, 8, as_ushort8(vload4(eighth, words)))

#define WEFT_DEFINE_MULTIPLY(type)                                                \
  WEFT_INLINE void weft_multiply_##type(float* c, const uint* a, const uint* b) { \
    float row[16];                                                                \
    WEFT_EACH(side, 2) vstore8(WEFT_EIGHT(type, side, a), side, row);             \
    WEFT_EACH(side, 2) {                                                          \
      float8 sums = vload8(side, c);                                              \
      WEFT_EACH(k, 16) sums += row[k] * WEFT_EIGHT(type, 2 * k + side, b);        \
      vstore8(sums, side, c);                                                     \
    }                                                                             \
  }

WEFT_DEFINE_MULTIPLY(f16)
WEFT_DEFINE_MULTIPLY(bf16)
