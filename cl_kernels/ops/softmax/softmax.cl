// The rule for softmax. The centre is the largest number, so no term exceeds 1. It is never below
// the lowest finite number, so a piece that is all -inf has terms of 0 like any other -inf.
#include <weft/ops/common/rows/summary.cl>

#if WEFT_BYTES(TYPE) == 8
#define NO_CENTRE (-DBL_MAX)
#else
#define NO_CENTRE (-FLT_MAX)
#endif

#define RESCALES 0
#define CENTRE_IS_LARGEST
#if ON_CPU
#define COMBINE_CENTRES LARGER
#else
#define COMBINE_CENTRES fmax
#endif
#define ORIGIN(centre) 0
#define NEUTRAL(centre) WEFT_LOWEST(TYPE)
#define find_centre(gathered, count) (gathered)
#define gathered_in(summary) (summary).centre

#if ON_CPU && WEFT_BYTES(TYPE) < 8
// exp(x) for x up to 0, as 2^n * exp(rest). It is within two units in the last place, or 0 where
// that is no normal number, and takes a third of the time of a CPU driver's own.
WEFT_INLINE float16 exponentiate(float16 x) {
  x = LARGER(x, -88.0f);
  // Adding this rounds to n, and leaves the exponent of 2^n in the lowest bits.
  const float rounder = 0x1.8p23f + 127;
  const float16 shifted = x * M_LOG2E_F + rounder, n = shifted - rounder;
  // ln 2 in two parts, of which the first has an exact product.
  const float16 rest = x - n * 0x1.62e4p-1f - n * 0x1.7f7d1cp-20f;
  float16 power = 0.00829028524f * rest + 0.0418981053f;
  power = power * rest + 0.166676372f;
  power = power * rest + 0.499991477f;
  power = power * rest + 0.999999702f;
  return (power * rest + 1.0f) * as_float16(as_uint16(shifted) << 23);
}
#elif defined(WEFT_USE_PTX) && WEFT_BYTES(OUTPUT_TYPE) == 2
#include <weft/ptx/power_of_two.cl>

// Rounding the exponent once more is lost in the rounding of the result.
WEFT_INLINE Values exponentiate(Values x) {
  union {
    Values whole;
    float each[VECTOR_WIDTH];
  } open = {x * M_LOG2E_F};
#pragma unroll
  for (uint i = 0; i < VECTOR_WIDTH; ++i) open.each[i] = ptx_power_of_two(open.each[i]);
  return open.whole;
}
#else
#define exponentiate exp
#endif

WEFT_INLINE Values term_of(Values values, Value centre) {
  return exponentiate(values - centre);
}

static inline Sums move_sums(Summary summary, Value centre) {
  const Sums sums = {summary.sum * exp(summary.centre - centre), (Value)0};
  return sums;
}

static inline Scaling find_scaling(Summary summary, Value epsilon) {
  const Scaling scaling = {(Value)0, summary.sum == 0 ? (Value)0 : 1 / summary.sum};
  return scaling;
}

#include <weft/ops/common/rows/kernels.cl>
