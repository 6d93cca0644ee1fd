// Rounds two floats to f16 or bf16 in one instruction, from compute capability 8.0 on.
#pragma once

#define PTX_DEFINE_NARROW(type)                                                   \
  static inline uint ptx_narrow_to_##type(float low, float high) {                \
    uint pair;                                                                    \
    asm("cvt.rn." #type "x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low)); \
    return pair;                                                                  \
  }

PTX_DEFINE_NARROW(f16)
PTX_DEFINE_NARROW(bf16)
