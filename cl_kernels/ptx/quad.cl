// Work within a quad: the four neighbouring lanes that share a row of a tensor core's sums, as
// <weft/ptx/mma.cl> lays them out. All 32 lanes must take part.
#pragma once

#include <weft/ptx/shared.cl>
#include <weft/ptx/shuffle.cl>

WEFT_INLINE float ptx_quad_max(float x) {
  x = fmax(x, as_float(ptx_shuffle_xor(as_uint(x), 1)));
  return fmax(x, as_float(ptx_shuffle_xor(as_uint(x), 2)));
}

WEFT_INLINE float ptx_quad_sum(float x) {
  x += as_float(ptx_shuffle_xor(as_uint(x), 1));
  return x + as_float(ptx_shuffle_xor(as_uint(x), 2));
}

// Of two lanes `reach` apart, the lower's second word and the upper's first change places.
WEFT_INLINE uint2 ptx_trade_words(uint2 words, uint reach) {
  const bool is_upper = (get_local_id(0) & reach) != 0;
  const uint got = ptx_shuffle_xor(is_upper ? words.x : words.y, reach);
  return is_upper ? (uint2)(got, words.y) : (uint2)(words.x, got);
}

// Word i of the quad's lane j becomes word j of its lane i.
WEFT_INLINE uint4 ptx_quad_transpose(uint4 words) {
  words.xy = ptx_trade_words(words.xy, 1);
  words.zw = ptx_trade_words(words.zw, 1);
  words.xz = ptx_trade_words(words.xz, 2);
  words.yw = ptx_trade_words(words.yw, 2);
  return words;
}
