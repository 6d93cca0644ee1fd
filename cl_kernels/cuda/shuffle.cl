// The shuffles and matches of every type, made from those of `uint`.

#define WEFT_SHUFFLE_HEAD(mode, T)                                                             \
  WEFT_FUNCTION T weft_shuffle_##mode##_##T(__local uint* lanes, int idle, uint mask, T value, \
                                            uint operand, uint width)
#define WEFT_SHUFFLE_WORD(mode, word) \
  weft_shuffle_##mode##_uint(lanes, idle, mask, word, operand, width)

#define WEFT_NARROW_SHUFFLE(mode, T)                        \
  WEFT_SHUFFLE_HEAD(mode, T) {                              \
    return as_##T(WEFT_SHUFFLE_WORD(mode, as_uint(value))); \
  }

#define WEFT_WIDE_SHUFFLE(mode, T)                                \
  WEFT_SHUFFLE_HEAD(mode, T) {                                    \
    const uint low = WEFT_SHUFFLE_WORD(mode, as_uint2(value).x);  \
    const uint high = WEFT_SHUFFLE_WORD(mode, as_uint2(value).y); \
    return as_##T((uint2)(low, high));                            \
  }

// Values match if their bits do, so a NaN may match itself and -0 does not match +0.
#define WEFT_MATCH_WORD(word) weft_match_word(lanes, idle, mask, word)
#define WEFT_NARROW_MATCH WEFT_MATCH_WORD(as_uint(value))
#define WEFT_WIDE_MATCH WEFT_MATCH_WORD(as_uint2(value).x) & WEFT_MATCH_WORD(as_uint2(value).y)

#define WEFT_DEFINE_EXCHANGES(T, SHUFFLE, MATCH)                                             \
  SHUFFLE(idx, T)                                                                            \
  SHUFFLE(up, T)                                                                             \
  SHUFFLE(down, T)                                                                           \
  SHUFFLE(bfly, T)                                                                           \
  WEFT_FUNCTION uint weft_match_any_##T(__local uint* lanes, int idle, uint mask, T value) { \
    return MATCH;                                                                            \
  }                                                                                          \
  WEFT_FUNCTION uint weft_match_all_##T(__local uint* lanes, int idle, uint mask, T value) { \
    const uint peers = MATCH;                                                                \
    return peers == weft_ballot(lanes, idle, mask, 1) ? peers : 0;                           \
  }

#define WEFT_OWN_SHUFFLE(mode, T)

WEFT_DEFINE_EXCHANGES(uint, WEFT_OWN_SHUFFLE, WEFT_NARROW_MATCH)
WEFT_DEFINE_EXCHANGES(int, WEFT_NARROW_SHUFFLE, WEFT_NARROW_MATCH)
WEFT_DEFINE_EXCHANGES(float, WEFT_NARROW_SHUFFLE, WEFT_NARROW_MATCH)
WEFT_DEFINE_EXCHANGES(long, WEFT_WIDE_SHUFFLE, WEFT_WIDE_MATCH)
WEFT_DEFINE_EXCHANGES(ulong, WEFT_WIDE_SHUFFLE, WEFT_WIDE_MATCH)
#if WEFT_CUDA_FP64
WEFT_DEFINE_EXCHANGES(double, WEFT_WIDE_SHUFFLE, WEFT_WIDE_MATCH)
#endif
