#pragma once

#include <weft/ptx/shared.cl>
#include <weft/ptx/shuffle.cl>

#define PTX_DEFINE_MMA(name, instruction)                            \
  WEFT_INLINE void name(float* sums, const uint* a, const uint* b) { \
    weft_emulate(instruction, sums, a, b);                           \
  }

PTX_DEFINE_MMA(ptx_mma_f16, "mma.m16n8k16.f16")
PTX_DEFINE_MMA(ptx_mma_bf16, "mma.m16n8k16.bf16")
PTX_DEFINE_MMA(ptx_mma_tf32, "mma.m16n8k8.tf32")
PTX_DEFINE_MMA(ptx_mma_f16_k8, "mma.m16n8k8.f16")

WEFT_INLINE double emulated_from_lane(double own, uint lane) {
  const uint2 words = as_uint2(own);
  return as_double((uint2)(ptx_shuffle_from(words.x, lane), ptx_shuffle_from(words.y, lane)));
}

// By the PTX manual's layouts for m16n8k4.
WEFT_INLINE void ptx_mma_f64(double* sums, const double* a, double b) {
  const uint lane = get_local_id(0) % PTX_WARP;
  for (uint i = 0; i < 4; ++i) {
    for (uint k = 0; k < 4; ++k) {
      sums[i] += emulated_from_lane(a[i / 2], lane / 4 * 4 + k) *
                 emulated_from_lane(b, (lane % 4 * 2 + i % 2) * 4 + k);
    }
  }
}

#define PTX_MMA(type, sums, a, b) WEFT_JOIN(ptx_mma_, type)(sums, a, b)

WEFT_INLINE void ptx_load_blocks(uint* blocks, uint row_address) {
  weft_emulate("ldmatrix.x4", blocks, &row_address, 0);
}

WEFT_INLINE void ptx_load_blocks_transposed(uint* blocks, uint row_address) {
  weft_emulate("ldmatrix.x4.trans", blocks, &row_address, 0);
}

WEFT_INLINE uint ptx_pair_f16(float first, float second) {
  return weft_exchange("cvt.rn.f16x2", as_uint(second), as_uint(first));
}

WEFT_INLINE uint ptx_pair_bf16(float first, float second) {
  return weft_exchange("cvt.rn.bf16x2", as_uint(second), as_uint(first));
}

#define PTX_PAIR(type, first, second) WEFT_JOIN(ptx_pair_, type)(first, second)

WEFT_INLINE uint ptx_round_to_tf32(uint bits) {
  return weft_exchange("cvt.rna.tf32", bits, 0);
}
