// The angles of the rotary position embedding. A WeftStep is a pair's angle for one position.
// Outside f64 that is a fraction of a turn in 64 bits, so a position in the millions is as accurate
// as the first.
//
// Defines: HEAD_TYPE; POSITION, an integer type; and IS_INTERLEAVED. The header "steps.cl" has
// ROTARY_STEPS, one for each pair, unless the call gives frequencies.
#pragma once

#include <weft/common/vectors.cl>
#include <weft/ops/common/turns.cl>

#include "steps.cl"

typedef WEFT_STORED(HEAD_TYPE) HeadEntry;
typedef WEFT_VECTOR(HEAD_TYPE, 2) HeadPair;

typedef struct {
  WEFT_VALUE(HEAD_TYPE) sine, cosine;
} Rotation;

#if WEFT_BYTES(HEAD_TYPE) == 8
typedef double WeftStep;

WEFT_INLINE WeftStep step_of(float radians) {
  return radians;
}

WEFT_INLINE Rotation rotation_by(POSITION position, WeftStep step) {
  const Rotation rotation = {sin(position * step), cos(position * step)};
  return rotation;
}
#else
typedef ulong WeftStep;

// What is not finite gives no defined angle.
WEFT_INLINE WeftStep step_of(float radians) {
  const uint bits = as_uint(radians);
  const int exponent = (int)(bits >> 23 & 255) - 126;
  const ulong turns_in_radian = 0x28be60db9391054aul;
  const ulong fraction = mul_hi((ulong)(bits << 8 | 1u << 31) << 32, turns_in_radian);
  const ulong step = exponent <= -64 || exponent >= 64 ? 0
                     : exponent < 0                    ? fraction >> -exponent
                                                       : fraction << exponent;
  return bits >> 31 != 0 ? -step : step;
}

WEFT_INLINE Rotation rotation_by(POSITION position, WeftStep step) {
  float sine, cosine;
  weft_sincos_turn((uint)((ulong)position * step >> 32), &sine, &cosine);
  const Rotation rotation = {sine, cosine};
  return rotation;
}
#endif

// `frequency` is that pair's, which is read only if there is no table.
#ifdef ROTARY_STEPS
constant WeftStep weft_steps[] = {ROTARY_STEPS};
#define STEP_AT(pair, frequency) weft_steps[pair]
#else
#define STEP_AT(pair, frequency) step_of(frequency)
#endif

// The two columns of a pair, of the `pairs` that turn.
WEFT_INLINE uint2 columns_of_pair(uint pair, uint pairs) {
  return IS_INTERLEAVED || pair >= pairs ? (uint2)(2 * pair, 2 * pair + 1)
                                         : (uint2)(pair, pair + pairs);
}

WEFT_INLINE HeadPair rotated(HeadPair pair, Rotation by) {
  return (HeadPair)(pair.x * by.cosine - pair.y * by.sine, pair.x * by.sine + pair.y * by.cosine);
}
