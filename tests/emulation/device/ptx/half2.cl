// Stands in for <weft/ptx/half2.cl>.
#pragma once

#include <weft/common/types.cl>

#define PTX_WIDENED(type, pair) WEFT_WIDEN(type, 2, as_ushort2(pair))
#define PTX_NARROWED(type, values) as_uint(WEFT_NARROW(type, 2, values))

WEFT_INLINE uint ptx_permute_bytes(uint low, uint high, uint selector) {
  uint picked = 0;
  for (uint i = 0; i < 4; ++i)
    picked |= (uint)(((ulong)high << 32 | low) >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
  return picked;
}

WEFT_INLINE uint ptx_mask_and_flip(uint bits, uint mask, uint flipped) {
  return (bits & mask) ^ flipped;
}

WEFT_INLINE uint ptx_subtract_f16(uint a, uint b) {
  return PTX_NARROWED(f16, PTX_WIDENED(f16, a) - PTX_WIDENED(f16, b));
}

WEFT_INLINE uint ptx_scale_f16(uint pair, ushort factor) {
  return PTX_NARROWED(f16, PTX_WIDENED(f16, pair) * WEFT_WIDEN(f16, , factor));
}

WEFT_INLINE uint ptx_fma_bf16(uint a, uint b, uint c) {
  return PTX_NARROWED(bf16, PTX_WIDENED(bf16, a) * PTX_WIDENED(bf16, b) + PTX_WIDENED(bf16, c));
}

WEFT_INLINE uint ptx_subtract_bf16(uint a, uint b) {
  return PTX_NARROWED(bf16, PTX_WIDENED(bf16, a) - PTX_WIDENED(bf16, b));
}
