// Arithmetic on two f16 or bf16 numbers in a uint, with one instruction for both.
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

// (pair - offsets) * (high + low), for positive offsets and two factors that bf16 holds. It rounds
// once if the product with `low` is exact. Before sm_90, bf16 has only a multiply-add.
WEFT_INLINE uint ptx_shift_and_scale_bf16(uint pair, uint offsets, float high, float low) {
  const uint ones = 0x3f803f80, signs = 0x80008000;
  uint result;
  asm("{ .reg .b32 highs, lows, shifted, rest;"
      "  prmt.b32 highs, %3, 0, 0x3232; prmt.b32 lows, %4, 0, 0x3232;"
      "  fma.rn.bf16x2 shifted, %1, %5, %2; fma.rn.bf16x2 rest, shifted, lows, %6;"
      "  fma.rn.bf16x2 %0, shifted, highs, rest; }"
      : "=r"(result)
      : "r"(pair), "r"(offsets | signs), "r"(as_uint(high)), "r"(as_uint(low)), "r"(ones),
        "r"(signs));
  return result;
}
