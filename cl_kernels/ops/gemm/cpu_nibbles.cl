// One row of A times blocks of q4_0, where a CPU's time goes into unpacking them. `steps_in_turn`
// gives level - ZERO_LEVEL for the weights that meet vector number `turn` of A's block.
#pragma once

#if VECTOR_WIDTH == 16 && defined(__AVX512F__) && defined(__has_builtin)
#if __has_builtin(__builtin_ia32_permvarsf512)
#define HAS_TABLE_LOOKUP
#endif
#endif

#ifdef HAS_TABLE_LOOKUP

// One permutation looks up sixteen levels, and heeds only the low nibble of each index.
WEFT_INLINE Vector steps_in_turn(Block block, uint turn) {
  const float16 levels = (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const int16 bytes = WIDENED_BYTES_AT(block + LEVELS_START);
  return __builtin_ia32_permvarsf512(levels - ZERO_LEVEL, bytes >> (int)turn * 4);
}

#else

// A block is read as eight words of four nibbles, each nibble is used where it lies, and A is put
// in their order: weight number p of that is nibble p / 8 of word p % 8.
#define ARRANGES_FOR_NIBBLES

WEFT_INLINE void arrange_for_nibbles(local float* a, int depth) {
  for (int start = 0; start < depth; start += BLOCK_WEIGHTS) {
    const float16 low = vload16(0, a + start), high = vload16(1, a + start);
    vstore16((float16)(low.even, high.even), 0, a + start);
    vstore16((float16)(low.odd, high.odd), 1, a + start);
  }
}

WEFT_INLINE Vector steps_in_turn(Block block, uint turn) {
  const uint8 words = convert_uint8(vload8(0, (const global ushort*)(block + LEVELS_START)));
#if VECTOR_WIDTH == 4
  return STEPS_WITHIN(4, turn % 2 == 0 ? words.lo : words.hi, turn / 2 * 4);
#elif VECTOR_WIDTH == 8
  return STEPS_WITHIN(8, words, turn * 4);
#else
  return STEPS_WITHIN(16, (uint16)(words, words), (uint16)((uint8)0, (uint8)4) + turn * 8);
#endif
}

#endif
