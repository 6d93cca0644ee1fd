// What all sorting kernels share. Keys and values move as unsigned integers, so their types make no
// new program.
//
// KEY    u16 to u64
// VALUE  u8 to u64, or undefined for keys alone
#pragma once

#include <weft/ops/common/key_codes.cl>

#ifdef VALUE
#define HAS_VALUES 1
typedef WEFT_BITS(VALUE) Value;
#else
#define HAS_VALUES 0
typedef uchar Value;
#endif

#define DIGITS 256
#define PASSES WEFT_BYTES(KEY)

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

// A kernel's parameters for those, and the Pairs that they make. A launch's second dimension counts
// packed rows of `count`, each of which is sorted alone.
#define PAIRS_PARAMETERS(name)                                               \
  global Key *name##_keys, ulong name##_key_offset, ulong name##_key_stride, \
      global Value *name##_values, ulong name##_value_offset, ulong name##_value_stride
#define PAIRS_OF(name)                                                                     \
  {                                                                                        \
    name##_keys + name##_key_offset + get_group_id(1) * count, name##_key_stride,          \
        name##_values + name##_value_offset + get_group_id(1) * count, name##_value_stride \
  }
