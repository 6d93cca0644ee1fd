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
