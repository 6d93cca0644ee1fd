// Where things lie in a block of GGUF's format WEIGHTS, which is q8_0, q4_0, q4_k or q6_k. A block
// starts at an even address, and its weight number k is
//
//   scale * (level - ZERO_LEVEL) - minimum
//
// Each aligned run of 16 weights has one scale and one minimum, and its levels in neighbouring
// bytes. All but that subtraction is exact in f32.
//
// A weight's number is given as the sum of two, of which the second is a constant that costs
// nothing. They must have no bit in common.
#pragma once

#include <weft/common/types.cl>

#define FORMAT_q8_0 1
#define FORMAT_q4_0 2
#define FORMAT_q4_k 3
#define FORMAT_q6_k 4
#define WEIGHTS_ARE(name) (WEFT_JOIN(FORMAT_, WEIGHTS) == FORMAT_##name)

// Part of a level: its byte, counted from that of level 0, and its lowest bit there.
typedef struct {
  uint byte, shift;
} BitField;

WEFT_INLINE BitField bit_field(uint byte, uint shift) {
  const BitField field = {byte, shift};
  return field;
}

#if WEIGHTS_ARE(q8_0)  // f16 scale, 32 signed bytes

#define BLOCK_WEIGHTS 32
#define BLOCK_BYTES 34
#define LEVELS_START 2
#define LEVEL_BITS 8
#define ZERO_LEVEL 128

#elif WEIGHTS_ARE(q4_0)  // f16 scale, 32 nibbles

#define BLOCK_WEIGHTS 32
#define BLOCK_BYTES 18
#define LEVELS_START 2
#define NIBBLE_DISTANCE 16
#define LEVEL_BITS 4
#define ZERO_LEVEL 8

#elif WEIGHTS_ARE(q4_k)  // f16 units of the scales and the minima, 8 of each in 6 bits, 256 nibbles

#define BLOCK_WEIGHTS 256
#define BLOCK_BYTES 144
#define LEVELS_START 16
#define NIBBLE_DISTANCE 32
#define LEVEL_BITS 4
#define ZERO_LEVEL 0

#elif WEIGHTS_ARE(q6_k)  // 256 nibbles, 256 pairs of high bits, 16 signed scales, their f16 unit

#define BLOCK_WEIGHTS 256
#define BLOCK_BYTES 210
#define LEVELS_START 0
#define NIBBLE_DISTANCE 64
#define LEVEL_BITS 6
#define ZERO_LEVEL 32

#endif

// A byte's high nibble belongs to the weight that comes NIBBLE_DISTANCE after that of its low one.
WEFT_INLINE BitField low_bits(uint own, uint move) {
#ifdef NIBBLE_DISTANCE
  const uint distance = NIBBLE_DISTANCE;
  return bit_field(own / (2 * distance) * distance + own % distance +
                       (move / (2 * distance) * distance + move % distance),
                   (own | move) / distance % 2 * 4);
#else
  return bit_field(own + move, 0);
#endif
}

// Of q6_k.
WEFT_INLINE BitField high_bits(uint own, uint move) {
  return bit_field(own / 128 * 32 + own % 32 + (128 + move / 128 * 32 + move % 32),
                   (own | move) / 32 % 4 * 2);
}

// The levels of neighbouring weights. `load(address)` gives their bytes, as a vector or side by
// side in an integer, and `ones` has a 1 in the place of each.
#define FIELD_AT(load, block, field) (load((block) + LEVELS_START + (field).byte) >> (field).shift)
#if WEIGHTS_ARE(q8_0)
#define LEVELS_AT(load, ones, block, own, move) \
  (FIELD_AT(load, block, low_bits(own, move)) ^ 128 * (ones))
#elif WEIGHTS_ARE(q6_k)
#define LEVELS_AT(load, ones, block, own, move)                 \
  ((FIELD_AT(load, block, low_bits(own, move)) & 15 * (ones)) | \
   (FIELD_AT(load, block, high_bits(own, move)) & 3 * (ones)) << 4)
#else
#define LEVELS_AT(load, ones, block, own, move) \
  (FIELD_AT(load, block, low_bits(own, move)) & 15 * (ones))
#endif

// level - ZERO_LEVEL as a float, for levels at a constant `shift` in words of 16 bits. Converting
// would be slower: this sets all the other bits, and an exponent at which the level counts in ones.
#define STEPS_WITHIN(width, words, shift)                  \
  (as_float##width((words) | AROUND_LEVEL(width, shift)) - \
   as_float##width(AROUND_LEVEL(width, shift) | (uint##width)ZERO_LEVEL << (shift)))
#define AROUND_LEVEL(width, shift) \
  ((127u + 23 - (shift)) << 23 | (0xffffu ^ (uint##width)((1 << LEVEL_BITS) - 1) << (shift)))

typedef struct {
  float scale, minimum;
} Scaling;

// CPU drivers convert a vector with one instruction, and a single number without.
WEFT_INLINE float widen_scale(ushort bits) {
  return WEFT_WIDEN(f16, 4, (ushort4)bits).x;
}

// The address space of the blocks.
#ifndef WEIGHTS_SPACE
#define WEIGHTS_SPACE global
#endif
typedef const WEIGHTS_SPACE uchar* Block;

WEFT_INLINE uint two_bytes_at(Block address) {
  return *(const WEIGHTS_SPACE ushort*)address;
}

WEFT_INLINE Scaling scaling_at(Block block, uint own, uint move) {
  Scaling scaling = {widen_scale(two_bytes_at(block + (WEIGHTS_ARE(q6_k) ? 208 : 0))), 0};
#if WEIGHTS_ARE(q4_k)
  // The first four have a byte each. The others have a nibble, and the spare bits of those bytes.
  // Neighbours are loaded together, so that they can share the load.
  const Block fields = block + 4 + own / 64 % 2 * 2 + move / 64 % 2 * 2;
  const uint shift = (own | move) / 32 % 2 * 8;
  const uint scale = two_bytes_at(fields) >> shift & 0xff;
  const uint minimum = two_bytes_at(fields + 4) >> shift & 0xff;
  const uint nibbles = two_bytes_at(fields + 8) >> shift & 0xff;
  const bool is_late = (own | move) >= 128;
  scaling.scale *= is_late ? (nibbles & 15) | scale >> 6 << 4 : scale & 63;
  scaling.minimum = widen_scale(two_bytes_at(block + 2)) *
                    (is_late ? nibbles >> 4 | minimum >> 6 << 4 : minimum & 63);
#elif WEIGHTS_ARE(q6_k)
  scaling.scale *= as_char(block[own / 16 + (192 + move / 16)]);
#endif
  return scaling;
}
