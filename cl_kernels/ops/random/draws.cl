// From Philox's blocks to numbers. A block gives four of them, or two that take 64 bits each.
//
// Defines: TYPE; DISTRIBUTION, as weft::Distribution; DRAWS, the numbers from a block; and WIDTH,
// the blocks that are made at once, which is a vector's width or nothing.
#pragma once

#include <weft/common/philox.cl>
#include <weft/ops/common/turns.cl>
#include <weft/ops/common/walk.cl>

#define UNIFORM 0
#define NORMAL 1

typedef WEFT_STORED(TYPE) Stored;
#define VECTOR(scalar) WEFT_JOIN(scalar, WIDTH)
#define CONVERT(scalar) WEFT_JOIN(convert_, VECTOR(scalar))
#define DEFINE_SINCOS(name, n) WEFT_DEFINE_SINCOS_TURN(name, n)
#define NARROW(n, value) WEFT_NARROW(TYPE, n, value)

typedef VECTOR(uint) Word;
typedef VECTOR(WEFT_STORED(TYPE)) Draw;

WEFT_DEFINE_PHILOX(philox, Word)
DEFINE_SINCOS(sincos_turn, WIDTH)

// A uniform number has so many bits, which its type holds exactly.
#define PRECISION_f16 11
#define PRECISION_bf16 8
#define PRECISION_f32 24
#define PRECISION WEFT_JOIN(PRECISION_, TYPE)

// `step` may be null. Integers are `low` plus less than `range`, or any if that is 0.
#define DRAW_PARAMETERS                                                                            \
  WEFT_WALK_PARAMETERS, global WEFT_STORED(TYPE) * out, ulong out_offset, ulong count, ulong seed, \
      ulong stream, ulong first_block, global const uint *step, ulong step_offset, ulong low,      \
      ulong range
#define STREAM (stream + (step ? step[step_offset] : 0))

WEFT_INLINE VECTOR(ulong) wide_word(const Word words[4], uint i) {
  return CONVERT(ulong)(words[2 * i + 1]) << 32 | CONVERT(ulong)(words[2 * i]);
}

// Normal numbers come in pairs, by the Box-Muller transform.
WEFT_INLINE void draw(Draw draws[DRAWS], VECTOR(ulong) block, ulong seed, ulong stream, ulong low,
                      ulong range) {
  Word words[4] = {CONVERT(uint)(block), CONVERT(uint)(block >> 32), (Word)((uint)stream),
                   (Word)((uint)(stream >> 32))};
  philox(words, seed);
#pragma unroll
  for (uint i = 0; i < DRAWS; i += DISTRIBUTION == NORMAL ? 2 : 1) {
#if DISTRIBUTION == UNIFORM && DRAWS == 2
    draws[i] = CONVERT(double)(wide_word(words, i) >> 11) * 0x1p-53;
#elif DISTRIBUTION == UNIFORM
    draws[i] =
        NARROW(WIDTH, CONVERT(float)(words[i] >> (32 - PRECISION)) * (1.0f / (1 << PRECISION)));
#elif DISTRIBUTION == NORMAL && DRAWS == 2
    const VECTOR(double) radius =
        sqrt(-2 * log(CONVERT(double)((wide_word(words, 0) >> 11) + 1) * 0x1p-53));
    const VECTOR(double) half_turns = CONVERT(double)(wide_word(words, 1) >> 11) * 0x1p-52;
    draws[0] = radius * cospi(half_turns);
    draws[1] = radius * sinpi(half_turns);
#elif DISTRIBUTION == NORMAL
    // A driver's logarithm may pass 0 by a little near 1.
    const VECTOR(float) radius =
        sqrt(fabs(2 * log(CONVERT(float)(words[i]) * 0x1p-32f + 0x1p-33f)));
    VECTOR(float) sine, cosine;
    sincos_turn(words[i + 1], &sine, &cosine);
    draws[i] = NARROW(WIDTH, radius * cosine);
    draws[i + 1] = NARROW(WIDTH, radius * sine);
#elif DRAWS == 2
    const VECTOR(ulong) bits = wide_word(words, i);
    draws[i] = WEFT_JOIN(as_, VECTOR(WEFT_STORED(TYPE)))(
        CONVERT(WEFT_BITS(TYPE))(range == 0 ? bits : low + mul_hi(bits, (VECTOR(ulong))range)));
#else
    draws[i] = WEFT_JOIN(as_, VECTOR(WEFT_STORED(TYPE)))(CONVERT(WEFT_BITS(TYPE))(words[i]));
#endif
  }
}

// Where the element of this row-major number lies.
#define PLACE_OF(number) (out_offset + weft_block(number, 1, 1, WEFT_WALK).to)
