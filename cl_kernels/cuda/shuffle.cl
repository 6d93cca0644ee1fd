// The shuffles of every type, made from those of `uint`.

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

#define WEFT_IN_EVERY_MODE(define, T) define(idx, T) define(up, T) define(down, T) define(bfly, T)

WEFT_IN_EVERY_MODE(WEFT_NARROW_SHUFFLE, int)
WEFT_IN_EVERY_MODE(WEFT_NARROW_SHUFFLE, float)
WEFT_IN_EVERY_MODE(WEFT_WIDE_SHUFFLE, long)
WEFT_IN_EVERY_MODE(WEFT_WIDE_SHUFFLE, ulong)
#if WEFT_CUDA_FP64
WEFT_IN_EVERY_MODE(WEFT_WIDE_SHUFFLE, double)
#endif
