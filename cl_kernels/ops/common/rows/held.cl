// Summarises the numbers that a CPU holds in its cache. There are `count` of them for each set.
#pragma once

#include <weft/ops/common/rows/merge.cl>
#include <weft/ops/common/rows/outbox.cl>
#include <weft/ops/common/rows/transform.cl>

// A sum starts afresh after so many terms, since equal ones would all round the same way.
#define RUN 16
// The numbers whose mean is tried as the centre.
#define SAMPLE 16u

#if ACROSS
#define VECTORS_OF(count) (count)
#define FIRST_OF(held) (held)[0]
#define IS_EVERYWHERE(condition) (fold_sizes((condition) ? (Values)0 : (Values)1) == 0)
#else
#define VECTORS_OF(count) WEFT_CEIL_DIV(count, VECTOR_WIDTH)
#define FIRST_OF(held) (held)[0].s0
#define IS_EVERYWHERE(condition) (condition)
#endif

// Input that is needed next. It is fetched meanwhile, `step` numbers further for each vector.
typedef struct {
  Input first;
  ulong step;
} Upcoming;

WEFT_INLINE void fetch(Input vector) {
  for (uint i = 0; i < VECTOR_WIDTH; i += WEFT_LINE_BYTES / WEFT_BYTES(TYPE))
    WEFT_FETCH_LINE(vector + i);
}

// Fills up the last vector.
WEFT_INLINE void pad(local Values* held, uint count, Value filler) {
  const Values places = (Values)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  if (ACROSS || count % VECTOR_WIDTH == 0) return;
  local Values* last = held + count / VECTOR_WIDTH;
  *last = places < (Number)(count % VECTOR_WIDTH) ? *last : (Values)filler;
}

// Numbers are gathered as distances from the first, so that however large they are, the centre is
// as near to their mean as rounding allows.
WEFT_INLINE Value centre_of(local Values* held, uint count) {
#ifdef CENTRE_IS_ZERO
  return 0;
#else
  const Value origin = ORIGIN(FIRST_OF(held));
  pad(held, count, NEUTRAL(origin));
  const uint vectors = VECTORS_OF(count);
  Values even = NO_CENTRE, odd = NO_CENTRE;
  for (uint i = 0; i + 1 < vectors; i += 2) {
    even = COMBINE_CENTRES(even, held[i] - origin);
    odd = COMBINE_CENTRES(odd, held[i + 1] - origin);
  }
  if (vectors % 2 != 0) even = COMBINE_CENTRES(even, held[vectors - 1] - origin);
  return origin + find_centre(FOLD(fold_centres, COMBINE_CENTRES(even, odd)), (Number)count);
#endif
}

// Kahan's step: the run keeps what the total could not take. An infinite sum stays so.
WEFT_INLINE void end_run(Values* total, Values* run) {
  const Values before = *total;
  *total += *run;
  *run = isfinite(*total) ? *run - (*total - before) : (Values)0;
}

// This loop has the most arithmetic, so the traffic with memory goes on beside it. Softmax's terms
// are costly, and take the numbers' place.
WEFT_INLINE Summary sum_terms(local Values* held, uint count, Value centre, Upcoming upcoming,
                              Outbox* outbox) {
  pad(held, count, NEUTRAL(centre));
  const uint vectors = VECTORS_OF(count);
  Values sum = 0, square_sum = 0, earlier_sum = 0, earlier_square_sum = 0;
  for (uint i = 0;;) {
#pragma nounroll
    for (const uint end = min(i + RUN, vectors); i < end; ++i) {
      fetch(upcoming.first + i * upcoming.step);
      send_some(outbox);
      const Values term = term_of(held[i], centre);
#ifdef CENTRE_IS_LARGEST
      held[i] = term;
#else
      square_sum += term * term;
#endif
#ifndef CENTRE_IS_ZERO
      sum += term;
#endif
    }
    if (i == vectors) break;
#ifndef CENTRE_IS_ZERO
    end_run(&earlier_sum, &sum);
#endif
#ifndef CENTRE_IS_LARGEST
    end_run(&earlier_square_sum, &square_sum);
#endif
  }
  const Summary summary = {centre, FOLD(fold_sums, earlier_sum + sum),
                           FOLD(fold_sums, earlier_square_sum + square_sum), (Value)(Number)count,
                           (Value)1};
  return summary;
}

// Whether the sums neither cancel, nor come near the ends of their range.
WEFT_INLINE bool is_sound(Summary summary, Number epsilon) {
  return IS_EVERYWHERE(2 * summary.sum * summary.sum <= summary.square_sum * summary.count &&
                       fabs(summary.centre) < 0x1p40f && summary.square_sum < 0x1p80f &&
                       summary.square_sum >= (0x1p-100f - epsilon) * summary.count);
}

// Gives the factor.
WEFT_INLINE Value rescale(local Values* held, uint count, Number epsilon) {
  pad(held, count, 0);
  Values sizes = 0;
  for (uint i = 0; i < VECTORS_OF(count); ++i) sizes = LARGER(sizes, fabs(held[i]));
  const Value factor = factor_for(FOLD(fold_sizes, sizes), epsilon);
  for (uint i = 0; i < VECTORS_OF(count); ++i) held[i] *= factor;
  return factor;
}

// A norm nearly always gets by with one pass, about the mean of a sample and with no rescaling.
WEFT_INLINE Summary summarize(local Values* held, uint count, Number epsilon, Upcoming upcoming,
                              Outbox* outbox) {
#ifdef CENTRE_IS_LARGEST
  return sum_terms(held, count, centre_of(held, count), upcoming, outbox);
#else
  Summary summary = sum_terms(held, count, centre_of(held, min(count, SAMPLE)), upcoming, outbox);
  if (is_sound(summary, epsilon)) return summary;
  const Value factor = RESCALES ? rescale(held, count, epsilon) : (Value)1;
  summary = sum_terms(held, count, centre_of(held, count), upcoming, outbox);
  summary.factor = factor;
  return summary;
#endif
}

// The terms of a vector that `summarize` has left.
WEFT_INLINE Values held_terms(Values held, Transform transform) {
#ifdef CENTRE_IS_LARGEST
  return held;
#else
  return terms_of(held, transform);
#endif
}

// Adapts a set's transform to what `summarize` has left of one of its pieces.
WEFT_INLINE Transform for_piece(Transform of_set, Summary piece) {
  Transform transform = of_set;
#ifdef CENTRE_IS_LARGEST
  transform.scale *= exp(piece.centre - transform.centre);
#else
  transform.factor *= inverse_power(piece.factor);
#endif
  return transform;
}
