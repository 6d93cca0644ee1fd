// The rule for a mean square, which has no centre.
#include <weft/ops/common/rows/summary.cl>

#define RESCALES HAS_WIDE_RANGE
#define CENTRE_IS_ZERO
#define COMBINE_CENTRES(a, b) 0
#define NO_CENTRE 0
#define ORIGIN(centre) 0
#define NEUTRAL(centre) 0
#define find_centre(gathered, count) 0
#define term_of(values, centre) (values)

static inline Sums move_sums(Summary summary, Value centre) {
  const Sums sums = {(Value)0, summary.square_sum};
  return sums;
}

static inline Scaling find_scaling(Summary summary, Value epsilon) {
  const Scaling scaling = {(Value)0, rsqrt(summary.square_sum / summary.count + epsilon)};
  return scaling;
}

#include <weft/ops/common/rows/kernels.cl>
