// Moving memory on a CPU, a cache line at a time.
#pragma once

#include <weft/common/arithmetic.cl>
#include <weft/common/inline.cl>

#define WEFT_LINE_BYTES 64

#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define WEFT_FETCH_LINE(address) __builtin_prefetch((const void*)(size_t)(address), 0, 2)
// Stores an aligned vector past the caches, which saves reading the line that it overwrites.
#define WEFT_STREAM(value, address) __builtin_nontemporal_store(value, address)
#else
#define WEFT_FETCH_LINE(address) prefetch(address, 1)
#define WEFT_STREAM(value, address) (*(address) = (value))
#endif

// A struct for a vector of 16 at any number's address. PoCL may split vload16 and vstore16 into
// several accesses.
#define WEFT_DEFINE_UNALIGNED(name, T)                \
  typedef struct __attribute__((packed, may_alias)) { \
    WEFT_JOIN(T, 16) vector;                          \
  } name;

static inline bool weft_starts_line(global const void* address) {
  return (size_t)address % WEFT_LINE_BYTES == 0;
}

#ifdef UNIT

typedef struct __attribute__((packed, may_alias)) {
  uint16 words;
} WeftUnalignedLine;

// Copies `count` neighbouring units. The two may be the very same, but not overlap otherwise.
WEFT_INLINE void weft_copy_stretch(global UNIT* to, global const UNIT* from, ulong count,
                                   bool streams) {
  const ulong line = WEFT_LINE_BYTES / sizeof(UNIT);
  ulong i = 0;
  // Parts of lines at its ends would cost a short stretch more than streaming saves.
  if (streams && (count >= 16 * line || (count % line == 0 && weft_starts_line(to)))) {
    for (; !weft_starts_line(to + i); ++i) to[i] = from[i];
    for (; i + line <= count; i += line)
      WEFT_STREAM(((global const WeftUnalignedLine*)(from + i))->words, (global uint16*)(to + i));
  }
  for (; i + line <= count; i += line)
    ((global WeftUnalignedLine*)(to + i))->words =
        ((global const WeftUnalignedLine*)(from + i))->words;
  for (; i < count; ++i) to[i] = from[i];
}

#endif
