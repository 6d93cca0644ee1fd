// The sine and cosine of an angle in fixed point, as a fraction of a turn. Whole turns then drop
// out exactly, however many there were.
#pragma once

#include <weft/common/types.cl>

// `name(turn, &sine, &cosine)`, for an angle of turn / 2^32. `n` is a vector's width, or nothing.
// Both results are within 2e-7: Taylor's series around the nearest quarter.
#define WEFT_DEFINE_SINCOS_TURN(name, n)                                                          \
  WEFT_INLINE void name(uint##n turn, float##n* sine, float##n* cosine) {                         \
    const uint##n quarter = (turn + (1u << 29)) >> 30;                                            \
    const float##n x = convert_float##n(as_int##n(turn - (quarter << 30))) * (M_PI_F * 0x1p-31f); \
    const float##n y = x * x;                                                                     \
    const float##n s =                                                                            \
        x + x * y * (-1.0f / 6 + y * (1.0f / 120 + y * (-1.0f / 5040 + y * (1.0f / 362880))));    \
    const float##n c =                                                                            \
        1.0f + y * (-0.5f + y * (1.0f / 24 + y * (-1.0f / 720 + y * (1.0f / 40320))));            \
    const int##n is_odd = (quarter & 1u) != 0u;                                                   \
    *sine = as_float##n(as_uint##n(is_odd ? c : s) ^ (quarter >> 1 << 31));                       \
    *cosine = as_float##n(as_uint##n(is_odd ? s : c) ^ ((quarter + 1u) >> 1 << 31));              \
  }

WEFT_DEFINE_SINCOS_TURN(weft_sincos_turn, )
