// Philox4x32-10, the counter-based generator of Salmon, Moraes, Dror and Shaw, for any kernel:
//
//   const uint4 bits = weft_philox(seed, stream, block);
//
// The seed is its key. Its counter is the block's number and then the stream's, low words first.
#pragma once

#include <weft/common/inline.cl>

// `name(words, seed)` turns four words of a counter into its block. A Word may be a vector, which
// has a counter in each component.
#define WEFT_DEFINE_PHILOX(name, Word)                                   \
  WEFT_INLINE void name(Word* words, ulong seed) {                       \
    uint low_key = (uint)seed, high_key = (uint)(seed >> 32);            \
    _Pragma("unroll") for (uint turn = 0; turn < 10; ++turn) {           \
      const Word first = words[0], third = words[2];                     \
      words[0] = mul_hi(third, (Word)0xcd9e8d57u) ^ words[1] ^ low_key;  \
      words[1] = third * 0xcd9e8d57u;                                    \
      words[2] = mul_hi(first, (Word)0xd2511f53u) ^ words[3] ^ high_key; \
      words[3] = first * 0xd2511f53u;                                    \
      low_key += 0x9e3779b9u;                                            \
      high_key += 0xbb67ae85u;                                           \
    }                                                                    \
  }

WEFT_DEFINE_PHILOX(weft_philox_words, uint)

WEFT_INLINE uint4 weft_philox(ulong seed, ulong stream, ulong block) {
  uint words[4] = {(uint)block, (uint)(block >> 32), (uint)stream, (uint)(stream >> 32)};
  weft_philox_words(words, seed);
  return (uint4)(words[0], words[1], words[2], words[3]);
}
