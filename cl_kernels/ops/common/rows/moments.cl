// The rule for a mean and a variance. The centre is the mean as rounding left it, and the sum of
// the distances from it corrects that: the result is as accurate as the spread, not as the mean.
#pragma once

#include <weft/ops/common/rows/summary.cl>

#define RESCALES HAS_WIDE_RANGE
#define COMBINE_CENTRES(a, b) ((a) + (b))
#define NO_CENTRE 0
#define ORIGIN(centre) (centre)
#define NEUTRAL(centre) (centre)

static inline Value find_centre(Value gathered, Value count) {
  return gathered / count;
}

static inline Value gathered_in(Summary summary) {
  return summary.centre * summary.count + summary.sum;
}

static inline Values term_of(Values values, Value centre) {
  return values - centre;
}

static inline Sums move_sums(Summary summary, Value centre) {
  const Value step = summary.centre - centre;
  const Value sum = summary.sum + summary.count * step;
  const Sums sums = {sum, summary.square_sum + step * (summary.sum + sum)};
  return sums;
}

static inline Value variance_of(Summary summary) {
  const Value variance =
      (summary.square_sum - summary.sum * (summary.sum / summary.count)) / summary.count;
  return variance < 0 ? (Value)0 : variance;
}

static inline Scaling find_scaling(Summary summary, Value epsilon) {
  const Scaling scaling = {summary.sum / summary.count, rsqrt(variance_of(summary) + epsilon)};
  return scaling;
}
