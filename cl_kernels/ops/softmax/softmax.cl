// The rule for softmax. The centre is the largest number, so no term exceeds 1. It is never below
// the lowest finite number, so a piece that is all -inf has terms of 0 like any other -inf.
#include <weft/ops/common/rows/summary.cl>

#if WEFT_BYTES(TYPE) == 8
#define NO_CENTRE (-DBL_MAX)
#else
#define NO_CENTRE (-FLT_MAX)
#endif

#define RESCALES 0
#define COMBINE_CENTRES(a, b) fmax(a, b)
#define ORIGIN(centre) 0
#define NEUTRAL(centre) WEFT_LOWEST(TYPE)
#define find_centre(gathered, count) (gathered)
#define gathered_in(summary) (summary).centre

static inline Values term_of(Values values, Value centre) {
  return exp(values - centre);
}

static inline Value2 move_sums(Summary summary, Value centre) {
  return (Value2)(summary.sum * exp(summary.centre - centre), 0);
}

static inline Scaling find_scaling(Summary summary, Value epsilon) {
  const Scaling scaling = {0, summary.sum == 0 ? 0 : 1 / summary.sum};
  return scaling;
}

#include <weft/ops/common/rows/kernels.cl>
