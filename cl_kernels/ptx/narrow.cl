// Rounds two floats to f16 or bf16 in one instruction, from compute capability 8.0 on.
#pragma once

#include <weft/common/arithmetic.cl>
#include <weft/common/inline.cl>

#define PTX_DEFINE_PAIR(type)                                                         \
  WEFT_INLINE uint ptx_pair_##type(float first, float second) {                       \
    uint pair;                                                                        \
    asm("cvt.rn." #type "x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(first), "f"(second)); \
    return pair;                                                                      \
  }

PTX_DEFINE_PAIR(f16)
PTX_DEFINE_PAIR(bf16)

// Two floats, rounded to f16 or bf16, as they lie in memory and in a block.
#define PTX_PAIR(type, first, second) WEFT_JOIN(ptx_pair_, type)(first, second)
