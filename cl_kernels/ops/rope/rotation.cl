// The rotary position embedding of one pair. A Step is its angle for one position. Outside f64 that
// is a fraction of a turn in 64 bits, so a position in the millions is as accurate as the first.
//
// Defines: TYPE; POSITION, an integer type; and IS_INTERLEAVED. The header "steps.cl" has STEPS,
// one for each pair, unless the call gives frequencies.
#pragma once

#include <weft/common/vectors.cl>
#include <weft/ops/common/turns.cl>
#include <weft/ops/common/walk.cl>

#include "steps.cl"

typedef WEFT_STORED(TYPE) Stored;
typedef WEFT_VALUE(TYPE) Value;

// The walk is over the heads: `to` is y, `from` is x, and `indices` the positions.
#define ROPE_PARAMETERS                                                                          \
  WEFT_WALK_PARAMETERS, WeftSize heads, global const WEFT_STORED(TYPE) * x, ulong x_offset,      \
      ulong x_stride, global WEFT_STORED(TYPE) * y, ulong y_offset, ulong y_stride,              \
      global const POSITION *positions, ulong positions_offset, global const float *frequencies, \
      ulong frequencies_offset, ulong frequencies_stride, uint pairs, uint head_dim

typedef struct {
  Value sine, cosine;
} Rotation;

#if WEFT_BYTES(TYPE) == 8
typedef double Step;

WEFT_INLINE Step step_of(float radians) {
  return radians;
}

WEFT_INLINE Rotation rotation_by(POSITION position, Step step) {
  const Rotation rotation = {sin(position * step), cos(position * step)};
  return rotation;
}
#else
typedef ulong Step;

// What is not finite gives no defined angle.
WEFT_INLINE Step step_of(float radians) {
  const uint bits = as_uint(radians);
  const int exponent = (int)(bits >> 23 & 255) - 126;
  const ulong turns_in_radian = 0x28be60db9391054aul;
  const ulong fraction = mul_hi((ulong)(bits << 8 | 1u << 31) << 32, turns_in_radian);
  const ulong step = exponent <= -64 || exponent >= 64 ? 0
                     : exponent < 0                    ? fraction >> -exponent
                                                       : fraction << exponent;
  return bits >> 31 != 0 ? -step : step;
}

WEFT_INLINE Rotation rotation_by(POSITION position, Step step) {
  float sine, cosine;
  weft_sincos_turn((uint)((ulong)position * step >> 32), &sine, &cosine);
  const Rotation rotation = {sine, cosine};
  return rotation;
}
#endif

#ifdef STEPS
constant Step steps[] = {STEPS};
#define STEP_OF(pair) steps[pair]
#else
#define STEP_OF(pair) step_of(frequencies[frequencies_offset + (pair)*frequencies_stride])
#endif

// One head of x and of y, which may be the same.
typedef struct {
  global const Stored* x;
  global Stored* y;
  ulong x_stride, y_stride;
  uint pairs;
} Head;

#define HEAD_AT(place) \
  { x + x_offset + (place).from, y + y_offset + (place).to, x_stride, y_stride, pairs }

WEFT_INLINE void rotate_pair(const Head* head, uint pair, Rotation by) {
  const uint i = IS_INTERLEAVED ? 2 * pair : pair, j = i + (IS_INTERLEAVED ? 1 : head->pairs);
  const Value first = WEFT_LOAD(TYPE, head->x + i * head->x_stride);
  const Value second = WEFT_LOAD(TYPE, head->x + j * head->x_stride);
  WEFT_STORE(TYPE, head->y + i * head->y_stride, first * by.cosine - second * by.sine);
  WEFT_STORE(TYPE, head->y + j * head->y_stride, first * by.sine + second * by.cosine);
}

// For the columns after those that turn.
WEFT_INLINE void pass_on(const Head* head, uint column) {
  head->y[column * head->y_stride] = head->x[column * head->x_stride];
}
