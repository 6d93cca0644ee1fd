// A radix sort for CPUs, in groups of one work-item. In each pass a core counts the digits of its
// share of the keys, and in a second launch it moves them.
//
// Keys do not go straight to their 256 places, where they would evict each other from the cache.
// They gather in a line for each digit, and a full line leaves as whole cache lines, which need not
// be read first.
//
// LINE  keys in a line
#include <weft/common/work_group.cl>

#include "keys.cl"

// Such stores are ordered by the lock that the driver takes when a group ends.
#if defined(__has_builtin) && (defined(__x86_64__) || defined(__aarch64__))
#if __has_builtin(__builtin_nontemporal_store)
#define STORE_PAST_CACHE(to, vector) __builtin_nontemporal_store(vector, to)
#endif
#endif
#ifndef STORE_PAST_CACHE
#define STORE_PAST_CACHE(to, vector) (*(to) = (vector))
#endif

// Several sets of counters, so that a run of equal digits is no chain of dependent additions.
WEFT_INLINE void count_coded(Pairs from, uint count, uint pass, Coding coding, uint* counts) {
  uint sets[4][DIGITS + 16] = {{0}};
  for (uint rounds = count / 4; rounds > 0; --rounds) {
#pragma unroll
    for (uint set = 0; set < 4; ++set, from.keys += from.key_stride)
      ++sets[set][digit_of(encode(*from.keys, coding), pass)];
  }
  for (uint left = count % 4; left > 0; --left, from.keys += from.key_stride)
    ++sets[0][digit_of(encode(*from.keys, coding), pass)];
  for (uint digit = 0; digit < DIGITS; ++digit)
    counts[digit] = sets[0][digit] + sets[1][digit] + sets[2][digit] + sets[3][digit];
}

static void count_digits(Pairs from, uint count, uint pass, uint order, uint* counts) {
  if (order == 0)
    count_coded(from, count, pass, coding_of(0), counts);
  else
    count_coded(from, count, pass, coding_of(order), counts);
}

// Writes a line's entries from `first` up to `end`. Its entry 0 belongs at `place`.
#define DEFINE_FLUSH(name, T)                                                              \
  WEFT_INLINE void name(global T* to, ulong stride, long place, const T* line, uint first, \
                        uint end, bool streams) {                                          \
    if (end - first < LINE || stride != 1) {                                               \
      for (uint i = first; i < end; ++i) to[(place + i) * stride] = line[i];               \
    } else if (streams && ((size_t)(to + place) | LINE * sizeof(T)) % 64 == 0) {           \
      for (uint i = 0; i < LINE * sizeof(T) / 64; ++i)                                     \
        STORE_PAST_CACHE((global uint16*)(to + place) + i, ((const uint16*)line)[i]);      \
    } else {                                                                               \
      for (uint i = 0; i < LINE / 16; ++i) vstore16(vload16(i, line), i, to + place);      \
    }                                                                                      \
  }
DEFINE_FLUSH(flush_keys, Key)
DEFINE_FLUSH(flush_values, Value)

typedef struct {
  Key keys[DIGITS * LINE] __attribute__((aligned(64)));
  Value values[HAS_VALUES ? DIGITS * LINE : 1] __attribute__((aligned(64)));
  // For each digit: its next free entry of those, where its line belongs, and how many of the
  // line's first places belong to others.
  uint free[DIGITS];
  long place[DIGITS];
  uint skipped[DIGITS];
} Lines;

WEFT_INLINE void flush(Lines* lines, Pairs to, uint digit, uint end, bool streams) {
  const long place = lines->place[digit];
  const uint first = lines->skipped[digit];
  flush_keys(to.keys, to.key_stride, place, lines->keys + digit * LINE, first, end, streams);
#if HAS_VALUES
  flush_values(to.values, to.value_stride, place, lines->values + digit * LINE, first, end,
               streams);
#endif
  lines->free[digit] = digit * LINE;
  lines->place[digit] = place + LINE;
  lines->skipped[digit] = 0;
}

WEFT_INLINE void scatter_coded(Lines* lines, Pairs from, Pairs to, uint count, uint pass,
                               Coding coding, bool streams) {
  for (; count > 0; --count, from = pairs_from(from, 1)) {
    const Key key = *from.keys;
    const uint digit = digit_of(encode(key, coding), pass);
    const uint entry = lines->free[digit]++;
    lines->keys[entry] = key;
#if HAS_VALUES
    lines->values[entry] = *from.values;
#endif
    if (entry % LINE == LINE - 1) flush(lines, to, digit, LINE, streams);
  }
}

// `counts` has a row for each share.
kernel void count_shares(PAIRS_PARAMETERS(from), ulong count, uint share, uint pass, uint order,
                         global uint* counts) {
  WEFT_ONE_WIDE();
  const Pairs from = PAIRS_OF(from);
  const ulong first = (ulong)get_group_id(0) * share;
  uint own[DIGITS];
  count_digits(pairs_from(from, first), min(count - first, (ulong)share), pass, order, own);
  for (uint digit = 0; digit < DIGITS; ++digit)
    counts[get_group_id(0) * DIGITS + digit] = own[digit];
}

kernel void scatter_shares(PAIRS_PARAMETERS(from), PAIRS_PARAMETERS(to), ulong count, uint share,
                           uint pass, uint order, global const uint* counts, uint streams) {
  WEFT_ONE_WIDE();
  const Pairs all = PAIRS_OF(from), to = PAIRS_OF(to);
  Lines lines;
  long next = 0;
  for (uint digit = 0; digit < DIGITS; ++digit) {
    long place = 0;
    for (uint other = 0; other < get_num_groups(0); ++other) {
      if (other == get_group_id(0)) place = next;
      next += counts[other * DIGITS + digit];
    }
    const uint skipped = ((size_t)to.keys / sizeof(Key) + place) % LINE;
    lines.free[digit] = digit * LINE + skipped;
    lines.place[digit] = place - skipped;
    lines.skipped[digit] = skipped;
  }

  const ulong first = (ulong)get_group_id(0) * share;
  const Pairs from = pairs_from(all, first);
  const uint own = min(count - first, (ulong)share);
  if (order == 0)
    scatter_coded(&lines, from, to, own, pass, coding_of(0), streams);
  else
    scatter_coded(&lines, from, to, own, pass, coding_of(order), streams);
  for (uint digit = 0; digit < DIGITS; ++digit)
    flush(&lines, to, digit, lines.free[digit] % LINE, false);
}

// The whole sort on one core, for keys that fit in its cache and so need no lines.
kernel void sort_in_cache(PAIRS_PARAMETERS(from), PAIRS_PARAMETERS(spare), PAIRS_PARAMETERS(to),
                          uint count, uint order) {
  WEFT_ONE_WIDE();
  const Pairs sides[2] = {PAIRS_OF(spare), PAIRS_OF(to)};
  const Coding coding = coding_of(order);
  Pairs from = PAIRS_OF(from);
  for (uint pass = 0; pass < PASSES; ++pass) {
    const Pairs to = sides[pass % 2];
    uint next[DIGITS];
    count_digits(from, count, pass, order, next);
    for (uint digit = 0, place = 0; digit < DIGITS; ++digit) {
      const uint counted = next[digit];
      next[digit] = place;
      place += counted;
    }
    for (uint i = 0; i < count; ++i, from = pairs_from(from, 1)) {
      const Key key = *from.keys;
      const Pairs place = pairs_from(to, next[digit_of(encode(key, coding), pass)]++);
      *place.keys = key;
#if HAS_VALUES
      *place.values = *from.values;
#endif
    }
    from = to;
  }
}
