// What all sorting kernels share. Keys and values move as unsigned integers, so their types make no
// new program.
//
// KEY    u32 or u64
// VALUE  u8 to u64, or undefined for keys alone
#pragma once

#include <weft/common/types.cl>

typedef WEFT_BITS(KEY) Key;
#ifdef VALUE
#define HAS_VALUES 1
typedef WEFT_BITS(VALUE) Value;
#else
#define HAS_VALUES 0
typedef uchar Value;
#endif

#define DIGITS 256
#define PASSES WEFT_BYTES(KEY)
#define KEY_BITS (8 * PASSES)
#define SIGN_BIT ((Key)1 << (KEY_BITS - 1))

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
  const Key negative_nans = ((Key)1 << (KEY_BITS == 32 ? 23 : 52)) - 1;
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

static inline uint digit_of(Key code, uint pass) {
  return (uint)(code >> (8 * pass)) % DIGITS;
}

// Keys and their values in global memory.
typedef struct {
  global Key* keys;
  ulong key_stride;
  global Value* values;
  ulong value_stride;
} Pairs;

static inline Pairs pairs_from(Pairs pairs, ulong first) {
  pairs.keys += first * pairs.key_stride;
  pairs.values += first * pairs.value_stride;
  return pairs;
}

// A kernel's parameters for those, and the Pairs that they make.
#define PAIRS_PARAMETERS(name)                                               \
  global Key *name##_keys, ulong name##_key_offset, ulong name##_key_stride, \
      global Value *name##_values, ulong name##_value_offset, ulong name##_value_stride
#define PAIRS_OF(name)                                                                       \
  {                                                                                          \
    name##_keys + name##_key_offset, name##_key_stride, name##_values + name##_value_offset, \
        name##_value_stride                                                                  \
  }
