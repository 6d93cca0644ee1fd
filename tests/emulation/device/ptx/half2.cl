// Stands in for <weft/ptx/half2.cl>.
#pragma once

#include <weft/common/types.cl>

WEFT_INLINE uint ptx_spread_bytes(uint bytes) {
  return (bytes & 0xff) | (bytes & 0xff00) << 8;
}

WEFT_INLINE uint ptx_mask_and_flip(uint bits, uint mask, uint flipped) {
  return (bits & mask) ^ flipped;
}

WEFT_INLINE uint ptx_shift_and_scale(uint pair, uint offsets, ushort factor) {
  const ushort2 shifted = WEFT_NARROW(
      f16, 2, WEFT_WIDEN(f16, 2, as_ushort2(pair)) - WEFT_WIDEN(f16, 2, as_ushort2(offsets)));
  return as_uint(WEFT_NARROW(f16, 2, WEFT_WIDEN(f16, 2, shifted) * WEFT_WIDEN(f16, , factor)));
}

WEFT_INLINE uint ptx_shift_and_scale_bf16(uint pair, uint offsets, float high, float low) {
  const float2 shifted =
      WEFT_WIDEN(bf16, 2, as_ushort2(pair)) - WEFT_WIDEN(bf16, 2, as_ushort2(offsets));
  const float2 factors = as_float2(as_uint2((float2)(high, low)) & 0xffff0000u);
  const float2 rest = WEFT_WIDEN(bf16, 2, WEFT_NARROW(bf16, 2, shifted * factors.y));
  return as_uint(WEFT_NARROW(bf16, 2, shifted * factors.x + rest));
}
