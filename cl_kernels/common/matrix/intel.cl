// The back ends `xmx8` and `xmx16` of <weft/common/matrix.cl>: DPAS on sub-groups of 8 (Alchemist)
// or 16 (later GPUs), by way of cl_intel_subgroup_matrix_multiply_accumulate.
//
// The instruction gives each lane 8 numbers of a column of the result. So it gets the operands the
// other way round, for c' = b' * a', and a lane has whole rows of A and C, and one or two of B.
#pragma once

#if WEFT_UNIT_IS(xmx8)
#define WEFT_MATRIX_LANES 8
#else
#define WEFT_MATRIX_LANES 16
#endif

// Four threads on a vector engine have 256 registers each, where the usual eight have 128.
#define WEFT_MATRIX_ATTRIBUTES \
  __attribute__((intel_reqd_sub_group_size(WEFT_MATRIX_LANES), annotate("num-thread-per-eu 4")))
#define WEFT_A_WORDS (128 / WEFT_MATRIX_LANES)
#define WEFT_B_WORDS WEFT_A_WORDS
#define WEFT_MATRIX_RUN 8
#define WEFT_B_RUN_DOWN (16 / WEFT_MATRIX_LANES)
#define WEFT_B_RUN_ACROSS 8
#define WEFT_ROW_LANES 1

WEFT_INLINE WeftCell weft_c_place(uint lane, uint i) {
  return weft_cell(lane + i / 16 * 8, i % 16);
}

#define weft_a_place weft_c_place

WEFT_INLINE WeftCell weft_b_place(uint lane, uint i) {
  return weft_cell(lane * WEFT_B_RUN_DOWN + i % WEFT_B_RUN_DOWN, i / WEFT_B_RUN_DOWN);
}

WEFT_INLINE bool weft_matrix_any(bool vote) {
  return sub_group_any(vote) != 0;
}

// Eight columns of B.
#if WEFT_UNIT_IS(xmx8)
#define WEFT_INTEL_COLUMNS(side, b) as_int8(vload8(side, b))
#else
#define WEFT_INTEL_COLUMNS(side, b) as_short8(vload4(side, b))
#endif

#define WEFT_DEFINE_MULTIPLY(type)                                                          \
  WEFT_INLINE void weft_multiply_##type(float* c, const uint* a, const uint* b) {           \
    WEFT_EACH(row, 16 / WEFT_MATRIX_LANES) WEFT_EACH(side, 2) {                             \
      const float8 sums = intel_sub_group_##type##_##type##_matrix_mad_k16(                 \
          WEFT_INTEL_COLUMNS(side, b), as_int8(vload8(row, a)), vload8(2 * row + side, c)); \
      vstore8(sums, 2 * row + side, c);                                                     \
    }                                                                                       \
  }

WEFT_DEFINE_MULTIPLY(f16)
WEFT_DEFINE_MULTIPLY(bf16)
