// The order in which the suite sorts keys. They move as unsigned integers, so their types make no
// new program. The host's side is src/ops/common/ordering.hpp.
//
// Defines: KEY, from u8 to u64; and MANTISSA_BITS, if floats of that size are not IEEE's.
#pragma once

#include <weft/common/types.cl>

typedef WEFT_BITS(KEY) Key;
#define KEY_BITS (8 * WEFT_BYTES(KEY))
#define SIGN_BIT ((Key)1 << (KEY_BITS - 1))

#ifndef MANTISSA_BITS
#define MANTISSA_BITS (KEY_BITS == 64 ? 52 : KEY_BITS == 32 ? 23 : KEY_BITS == 16 ? 10 : 0)
#endif

// The flags of an order. With none, a key is its own code.
#define SIGNED_KEYS 1
#define FLOATING_KEYS 2
#define DESCENDING 4

// A key's code is an unsigned integer that sorts as the key should, and that gives the key back.
typedef struct {
  Key negative_flip, bias, flip;
} Coding;

static inline Coding coding_of(uint order) {
  // The floats' bias falls short by the number of negative NaNs, which thus wrap round to the top.
  const Key negative_nans = ((Key)1 << MANTISSA_BITS) - 1;
  Coding coding = {0, 0, 0};
  if (order & SIGNED_KEYS) coding.bias = SIGN_BIT;
  if (order & FLOATING_KEYS) {
    coding.negative_flip = SIGN_BIT - 1;
    coding.bias = SIGN_BIT - negative_nans;
  }
  if (order & DESCENDING) coding.flip = ~(Key)0;
  return coding;
}

static inline Key flip_if_negative(Key bits, Coding coding) {
  return bits ^ (-(bits >> (KEY_BITS - 1)) & coding.negative_flip);
}

static inline Key encode(Key key, Coding coding) {
  return (flip_if_negative(key, coding) + coding.bias) ^ coding.flip;
}

static inline Key decode(Key code, Coding coding) {
  return flip_if_negative((code ^ coding.flip) - coding.bias, coding);
}
