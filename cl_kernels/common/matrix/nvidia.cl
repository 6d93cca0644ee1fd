// The back ends `turing` and `ampere` of <weft/common/matrix.cl>: PTX's mma.sync, in the layouts
// that <weft/ptx/mma.cl> describes. A tile is two of the instruction's, side by side.
#pragma once

#include <weft/ptx/mma.cl>
#include <weft/ptx/shuffle.cl>

#define WEFT_MATRIX_LANES 32
#define WEFT_MATRIX_ATTRIBUTES
#define WEFT_A_WORDS 4
#define WEFT_B_WORDS 4
#define WEFT_MATRIX_RUN 2
#define WEFT_B_RUN_DOWN 2
#define WEFT_B_RUN_ACROSS 1
#define WEFT_ROW_LANES 4
#define WEFT_ROW_LANE_STEP 1

WEFT_INLINE WeftCell weft_c_place(uint lane, uint i) {
  return weft_cell(lane / 4 + i / 2 % 2 * 8, lane % 4 * 2 + i / 4 * 8 + i % 2);
}

#define weft_a_place weft_c_place

WEFT_INLINE WeftCell weft_b_place(uint lane, uint i) {
  return weft_cell(lane % 4 * 2 + i / 2 % 2 * 8 + i % 2, lane / 4 + i / 4 * 8);
}

#define weft_matrix_shuffle_xor ptx_shuffle_xor

WEFT_INLINE bool weft_matrix_any(bool vote) {
  return ptx_ballot(vote) != 0;
}

#if WEFT_UNIT_IS(ampere)

WEFT_INLINE void weft_multiply_f16(float* c, const uint* a, const uint* b) {
  WEFT_EACH(side, 2) ptx_mma_f16(c + 4 * side, a, b + 2 * side);
}

WEFT_INLINE void weft_multiply_bf16(float* c, const uint* a, const uint* b) {
  WEFT_EACH(side, 2) ptx_mma_bf16(c + 4 * side, a, b + 2 * side);
}

// Here alone a word may also be one TF32 number, which makes k 8.
WEFT_INLINE void weft_multiply_tf32(float* c, const uint* a, const uint* b) {
  WEFT_EACH(side, 2) ptx_mma_tf32(c + 4 * side, a, b + 2 * side);
}

#else

WEFT_INLINE void weft_multiply_f16(float* c, const uint* a, const uint* b) {
  WEFT_EACH(step, 2)
  WEFT_EACH(side, 2) ptx_mma_f16_k8(c + 4 * side, a + 2 * step, b + 2 * side + step);
}

// Turing's tensor cores lack bf16, so each lane fetches its rows and columns from the others.
WEFT_INLINE void weft_multiply_bf16(float* c, const uint* a, const uint* b) {
  const uint lane = (uint)get_local_id(0) % PTX_WARP;
  for (uint holder = 0; holder < 4; ++holder) {
    WEFT_EACH(step, 2) WEFT_EACH(i, 8) {
      const uint row = ptx_shuffle_from(a[2 * step + i / 2 % 2], lane / 4 * 4 + holder);
      const uint column =
          ptx_shuffle_from(b[i / 4 * 2 + step], (lane % 4 * 2 + i % 2) * 4 + holder);
      const float2 terms =
          WEFT_WIDEN(bf16, 2, as_ushort2(row)) * WEFT_WIDEN(bf16, 2, as_ushort2(column));
      c[i] += terms.x + terms.y;
    }
  }
}

#endif
