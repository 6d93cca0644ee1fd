// What a normalisation needs to know of some numbers. The sums are of distances from a centre that
// lies among the numbers, which is what keeps them from overflowing or cancelling.
//
// A rule, such as moments.cl, says what the centre and the sums are:
//
//   COMBINE_CENTRES(a, b), NO_CENTRE   gather numbers towards the centre
//   find_centre(gathered, count)       the centre from that
//   gathered_in(summary)               and back
//   ORIGIN(number)                     that number if gathering is summing, else 0
//   NEUTRAL(centre)                    a number that adds nothing to the sums
//   term_of(values, centre)            what is summed; the sum of its squares is kept too
//   move_sums(summary, centre)         the two sums about another centre
//   find_scaling(summary, epsilon)     shift and scale, for y = (term - shift) * scale
//   RESCALES                           for a mean or a centre of 0: see rescaling.cl
//   CENTRE_IS_ZERO, CENTRE_IS_LARGEST  defined unless the centre is the mean
#pragma once

#include <weft/ops/common/rows/operands.cl>

// Whether the square of a number of TYPE can leave the range of a Value.
#define HAS_WIDE_RANGE !WEFT_JOIN(HAS_NARROW_RANGE_, TYPE)
#define HAS_NARROW_RANGE_f16 1
#define HAS_NARROW_RANGE_bf16 0
#define HAS_NARROW_RANGE_f32 0
#define HAS_NARROW_RANGE_f64 0

typedef struct {
  Value centre;
  Value sum, square_sum;
  Value count;
  // The power of two that the numbers were multiplied by.
  Value factor;
} Summary;

typedef struct {
  Value sum, square_sum;
} Sums;

typedef struct {
  Value shift, scale;
} Scaling;
