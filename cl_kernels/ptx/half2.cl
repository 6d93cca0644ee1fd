// Arithmetic on two f16 numbers in a uint, with one instruction for both.
#pragma once

#include <weft/common/inline.cl>

// Two bytes, each as the low one of a half of the word.
WEFT_INLINE uint ptx_spread_bytes(uint bytes) {
  uint spread;
  asm("prmt.b32 %0, %1, 0, 0x4140;" : "=r"(spread) : "r"(bytes));
  return spread;
}

// (bits & mask) ^ flipped. The compiler would take an instruction for each constant.
WEFT_INLINE uint ptx_mask_and_flip(uint bits, uint mask, uint flipped) {
  uint result;
  asm("lop3.b32 %0, %1, %2, %3, 0x6a;" : "=r"(result) : "r"(bits), "r"(mask), "r"(flipped));
  return result;
}

// (pair - offsets) * factor.
WEFT_INLINE uint ptx_shift_and_scale(uint pair, uint offsets, ushort factor) {
  uint result;
  asm("{ .reg .b32 both, shifted; mov.b32 both, {%3, %3};"
      "  sub.rn.f16x2 shifted, %1, %2; mul.rn.f16x2 %0, shifted, both; }"
      : "=r"(result)
      : "r"(pair), "r"(offsets), "h"(factor));
  return result;
}
