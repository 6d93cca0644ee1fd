// Cascade summation, for any associative operator: a running total in which no long total meets a
// short term. Each level joins 16 totals of the level below, as the digits of a counter do, so a
// sum's rounding error grows with the logarithm of its length.
#pragma once

#include <weft/ops/common/operator.cl>

#define CASCADE_LEVELS 6
#define CASCADE_BITS 4

typedef struct {
  // The last is for the earliest terms.
  T levels[CASCADE_LEVELS];
  uint terms;
} Cascade;

static inline void begin_cascade(Cascade* cascade, T first) {
#pragma unroll
  for (uint level = 0; level < CASCADE_LEVELS; ++level)
    cascade->levels[level] = level + 1 < CASCADE_LEVELS ? identity() : first;
  cascade->terms = 0;
}

// Appends a term, and gives the total so far.
static inline T extend_cascade(Cascade* cascade, T term) {
  T* levels = cascade->levels;
  levels[0] = combine(levels[0], term);
  ++cascade->terms;
  T total = levels[0];
#pragma unroll
  for (uint level = 1; level < CASCADE_LEVELS; ++level) {
    total = combine(levels[level], total);
    if (cascade->terms % (1u << level * CASCADE_BITS) == 0) {
      levels[level] = total;
      levels[level - 1] = identity();
    }
  }
  return total;
}
