// Which bin a value falls in, and how a bin's count grows.
//
// TYPE  of the values
#pragma once

#include <weft/common/types.cl>

typedef WEFT_STORED(TYPE) Stored;

// Bytes are counted as they are, and only their 256 counts are put into bins.
#define COUNTS_BYTES (WEFT_BYTES(TYPE) == 1)
#define NO_BIN UINT_MAX

#if WEFT_IS_FLOATING(TYPE)

#define EDGE WEFT_VALUE(TYPE)
#if WEFT_BYTES(TYPE) == 8
#define ORDINAL(x) (as_long(x) ^ (as_long(x) >> 63 & LONG_MAX))
#else
#define ORDINAL(x) (as_int(x) ^ (as_int(x) >> 31 & INT_MAX))
#endif

#else
#define EDGE long
#endif

// There are `scale / divisor` bins to each unit of the values.
typedef struct {
  EDGE lower, upper, scale;
  ulong divisor;
  uint count;
} Bins;

#define BINS_PARAMETERS EDGE lower, EDGE upper, EDGE scale, ulong divisor, uint bin_count
#define BINS \
  { lower, upper, scale, divisor, bin_count }

#if WEFT_IS_FLOATING(TYPE)

// Every device rounds a subtraction and a product alike. Some take subnormal numbers for zero, so
// the range is tested on the bits, which also leaves out NaN. An edge of zero comes as -0.
WEFT_INLINE uint bin_of(Stored stored, Bins bins) {
  const EDGE value = WEFT_WIDEN(TYPE, , stored);
  const bool is_inside =
      (ORDINAL(value) >= ORDINAL(bins.lower)) & (ORDINAL(value) < ORDINAL(bins.upper));
  const uint bin = (is_inside ? value - bins.lower : 0) * bins.scale;
  return is_inside ? min(bin, bins.count - 1) : NO_BIN;
}

#else

WEFT_INLINE uint bin_of(Stored stored, Bins bins) {
  const long value = stored > LONG_MAX ? LONG_MAX : stored;
  const ulong scaled = ((ulong)value - bins.lower) * bins.scale;
  const uint bin = bins.divisor == 1 ? scaled : scaled / bins.divisor;
  return value >= bins.lower && value < bins.upper ? bin : NO_BIN;
}

#endif

// The output, as words: a count has one or two.
typedef struct {
  global uint* words;
  ulong stride;
  uint width;
} Counts;

#define COUNTS_PARAMETERS global uint *words, ulong count_offset, ulong count_stride, uint width
#define COUNTING_PARAMETERS PIECES_PARAMETERS, BINS_PARAMETERS, COUNTS_PARAMETERS
#define COUNTS \
  { words + count_offset *width, count_stride *width, width }

#ifdef __ENDIAN_LITTLE__
#define LOW_WORD(width) 0
#else
#define LOW_WORD(width) ((width)-1)
#endif

// Carries by hand, since not every device has 64-bit atomics.
static inline void add_to_bin(Counts counts, uint bin, uint amount) {
  if (amount == 0 || bin == NO_BIN) return;
  global uint* count = counts.words + bin * counts.stride;
  if (counts.width == 1)
    atomic_add(count, amount);
  else if (atomic_add(count + LOW_WORD(2), amount) > UINT_MAX - amount)
    atomic_inc(count + 1 - LOW_WORD(2));
}

kernel void clear_counts(COUNTS_PARAMETERS, uint bin_count) {
  const Counts counts = COUNTS;
  if (get_global_id(0) >= bin_count) return;
  for (uint word = 0; word < width; ++word)
    counts.words[get_global_id(0) * counts.stride + word] = 0;
}
