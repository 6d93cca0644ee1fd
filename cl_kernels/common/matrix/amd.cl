// The back ends `cdna2`, `cdna`, `rdna3` and `rdna4` of <weft/common/matrix.cl>: MFMA on 64 lanes,
// and WMMA on 32.
//
// The instructions give each lane part of a column of the result. So they get the operands the
// other way round, for c' = b' * a', and lane l has a run of row l % 16.
#pragma once

#if WEFT_UNIT_IS(cdna2) || WEFT_UNIT_IS(cdna)
#define WEFT_MATRIX_LANES 64
#define WEFT_MATRIX_RUN 4
#define WEFT_A_WORDS 2
#define WEFT_AMD_OPERAND 4
#define WEFT_AMD_f16(b, a, c) __builtin_amdgcn_mfma_f32_16x16x16f16(b, a, c, 0, 0, 0)
#define WEFT_AMD_bf16(b, a, c) __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(b, a, c, 0, 0, 0)
#define WEFT_AMD_BALLOT __builtin_amdgcn_ballot_w64
#elif WEFT_UNIT_IS(rdna3)
#define WEFT_MATRIX_LANES 32
#define WEFT_MATRIX_RUN 8
#define WEFT_A_WORDS 8
#define WEFT_AMD_OPERAND 16
#define WEFT_AMD_f16 __builtin_amdgcn_wmma_f32_16x16x16_f16_w32
#define WEFT_AMD_bf16 __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32
#define WEFT_AMD_BALLOT __builtin_amdgcn_ballot_w32
#else
#define WEFT_MATRIX_LANES 32
#define WEFT_MATRIX_RUN 8
#define WEFT_A_WORDS 4
#define WEFT_AMD_OPERAND 8
#define WEFT_AMD_f16 __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12
#define WEFT_AMD_bf16 __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12
#define WEFT_AMD_BALLOT __builtin_amdgcn_ballot_w32
#endif

#define WEFT_MATRIX_ATTRIBUTES
#define WEFT_B_WORDS WEFT_A_WORDS
#define WEFT_B_RUN_DOWN WEFT_MATRIX_RUN
#define WEFT_B_RUN_ACROSS 1
#define WEFT_ROW_LANES (WEFT_MATRIX_LANES / 16)
#define WEFT_ROW_LANE_STEP 16

WEFT_INLINE uint weft_matrix_shuffle_xor(uint bits, uint mask) {
  const uint other = ((uint)get_local_id(0) ^ mask) % WEFT_MATRIX_LANES;
  return __builtin_amdgcn_ds_bpermute(4 * other, bits);
}

WEFT_INLINE bool weft_matrix_any(bool vote) {
  return WEFT_AMD_BALLOT(vote) != 0;
}

WEFT_INLINE WeftCell weft_c_place(uint lane, uint i) {
  return weft_cell(lane % 16, lane / 16 * WEFT_MATRIX_RUN + i);
}

#if WEFT_UNIT_IS(rdna3)

// Both halves of the wave hold all of each operand.
WEFT_INLINE WeftCell weft_a_place(uint lane, uint i) {
  return weft_cell(lane % 16, i);
}

// The even lanes' columns go to the lower half of the wave and the odd ones' to the upper, so this
// order leaves each half with a run.
WEFT_INLINE WeftCell weft_b_place(uint lane, uint i) {
  return weft_cell(i, lane % 16 / 2 + lane % 2 * 8);
}

// From the lane's half of a row, in its first four words, to the whole.
WEFT_INLINE void weft_complete_row(uint* words) {
  const bool is_upper = (get_local_id(0) & 16) != 0;
  WEFT_EACH(i, 4) {
    const uint own = words[i], other = weft_matrix_shuffle_xor(own, 16);
    words[i] = is_upper ? other : own;
    words[4 + i] = is_upper ? own : other;
  }
}
#define WEFT_COMPLETE_A weft_complete_row

#else

// RDNA 4 numbers k otherwise, but alike in both operands, so the sums are the same.
#define weft_a_place weft_c_place

WEFT_INLINE WeftCell weft_b_place(uint lane, uint i) {
  return weft_cell(lane / 16 * WEFT_MATRIX_RUN + i, lane % 16);
}

#endif

#define WEFT_AMD_VECTOR(element, words) \
  WEFT_JOIN(as_##element, WEFT_AMD_OPERAND)(WEFT_JOIN(vload, WEFT_A_WORDS)(0, words))

#define WEFT_DEFINE_MULTIPLY(type, element)                                       \
  WEFT_INLINE void weft_multiply_##type(float* c, const uint* a, const uint* b) { \
    WEFT_JOIN(vstore, WEFT_MATRIX_RUN)                                            \
    (WEFT_AMD_##type(WEFT_AMD_VECTOR(element, b), WEFT_AMD_VECTOR(element, a),    \
                     WEFT_JOIN(vload, WEFT_MATRIX_RUN)(0, c)),                    \
     0, c);                                                                       \
  }

#if WEFT_UNIT_IS(cdna2)

// CDNA 2's f16 instruction takes subnormals for zeros, so the operands are widened for the f32 one.
// That has a k of 4, one for each quarter of the wave, and the same layout of C.
//
// Testing the tiles first would gain little: at one subnormal in 500, as trained weights have, two
// tiles in five hold one, and each product would end in a branch.
WEFT_INLINE void weft_multiply_f16(float* c, const uint* a, const uint* b) {
  float left[4], right[4];
  vstore4(WEFT_WIDEN(f16, 4, WEFT_AMD_VECTOR(ushort, a)), 0, left);
  vstore4(WEFT_WIDEN(f16, 4, WEFT_AMD_VECTOR(ushort, b)), 0, right);
  float4 sums = vload4(0, c);
  WEFT_EACH(i, 4) sums = __builtin_amdgcn_mfma_f32_16x16x4f32(right[i], left[i], sums, 0, 0, 0);
  vstore4(sums, 0, c);
}

#else
WEFT_DEFINE_MULTIPLY(f16, half)
#endif
WEFT_DEFINE_MULTIPLY(bf16, short)
