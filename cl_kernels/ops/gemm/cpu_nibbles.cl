// One row of A times blocks of q4_0, where a CPU's time goes into unpacking them. So a block is
// read as eight words of four nibbles, each nibble is used where it lies, and A is put in their
// order: weight number p of that is nibble p / 8 of word p % 8.
#pragma once

WEFT_INLINE void arrange_for_nibbles(local float* a, int depth) {
  for (int start = 0; start < depth; start += BLOCK_WEIGHTS) {
    const float16 low = vload16(0, a + start), high = vload16(1, a + start);
    vstore16((float16)(low.even, high.even), 0, a + start);
    vstore16((float16)(low.odd, high.odd), 1, a + start);
  }
}

// Of the weights from number turn * VECTOR_WIDTH on.
WEFT_INLINE Vector nibble_steps(Block block, uint turn) {
  const uint8 words = convert_uint8(vload8(0, (const global ushort*)(block + LEVELS_START)));
#if VECTOR_WIDTH == 4
  return STEPS_WITHIN(4, turn % 2 == 0 ? words.lo : words.hi, turn / 2 * 4);
#elif VECTOR_WIDTH == 8
  return STEPS_WITHIN(8, words, turn * 4);
#else
  return STEPS_WITHIN(16, (uint16)(words, words), (uint16)((uint8)0, (uint8)4) + turn * 8);
#endif
}
