// Arithmetic on two f16 or bf16 numbers in a uint, with one instruction for both.
#pragma once

#include <weft/common/inline.cl>

// Each of the selector's four nibbles picks a byte: 0 to 3 of `low`, or 4 to 7 of `high`.
WEFT_INLINE uint ptx_permute_bytes(uint low, uint high, uint selector) {
  uint picked;
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(picked) : "r"(low), "r"(high), "r"(selector));
  return picked;
}

// (bits & mask) ^ flipped. The compiler would take an instruction for each constant.
WEFT_INLINE uint ptx_mask_and_flip(uint bits, uint mask, uint flipped) {
  uint result;
  asm("lop3.b32 %0, %1, %2, %3, 0x6a;" : "=r"(result) : "r"(bits), "r"(mask), "r"(flipped));
  return result;
}

WEFT_INLINE uint ptx_subtract_f16(uint a, uint b) {
  uint result;
  asm("sub.rn.f16x2 %0, %1, %2;" : "=r"(result) : "r"(a), "r"(b));
  return result;
}

WEFT_INLINE uint ptx_scale_f16(uint pair, ushort factor) {
  uint result;
  asm("{ .reg .b32 both; mov.b32 both, {%2, %2}; mul.rn.f16x2 %0, %1, both; }"
      : "=r"(result)
      : "r"(pair), "h"(factor));
  return result;
}

// Before sm_90, bf16 has no other arithmetic.
WEFT_INLINE uint ptx_fma_bf16(uint a, uint b, uint c) {
  uint result;
  asm("fma.rn.bf16x2 %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(c));
  return result;
}

WEFT_INLINE uint ptx_subtract_bf16(uint a, uint b) {
  return ptx_fma_bf16(a, 0x3f803f80, b ^ 0x80008000);
}
