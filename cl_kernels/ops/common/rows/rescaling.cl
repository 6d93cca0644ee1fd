// A norm does not change if its numbers are multiplied by a power of two, and epsilon by its
// square. Bringing the largest near 1 keeps sums of squares from overflowing or vanishing.
#pragma once

#include <weft/ops/common/rows/summary.cl>

#if WEFT_BYTES(TYPE) == 8
#define LEAST_NORMAL DBL_MIN
#define EXPONENT_OF(value) (WEFT_JOIN(as_ulong, VALUE_WIDTH)(value) & 0x7ff0000000000000)
#define WITH_EXPONENT WEFT_JOIN(as_double, VALUE_WIDTH)
#else
#define LEAST_NORMAL FLT_MIN
#define EXPONENT_OF(value) (WEFT_JOIN(as_uint, VALUE_WIDTH)(value) & 0x7f800000)
#define WITH_EXPONENT WEFT_JOIN(as_float, VALUE_WIDTH)
#endif

// 1 over the power of two at or below a normal number.
static inline Value inverse_power(Value number) {
  return WITH_EXPONENT(2 * EXPONENT_OF((Value)1) - EXPONENT_OF(number));
}

// The factor for numbers up to this size. It stops short of making epsilon overflow, by when that
// outweighs any square that could still vanish.
static inline Value factor_for(Value size, Number epsilon) {
  const Number least = epsilon > 1 ? 1 : epsilon > 0 ? 0x1p-60f : LEAST_NORMAL;
  return inverse_power(fmin(fmax(size, least), 1 / LEAST_NORMAL));
}

static inline Summary rescaled(Summary summary, Value factor) {
  const Value ratio = factor * inverse_power(summary.factor);
  summary.centre *= ratio;
  summary.sum *= ratio;
  summary.square_sum = summary.square_sum * ratio * ratio;
  summary.factor = factor;
  return summary;
}

// A positive epsilon stays so, or equal numbers would give 0 / 0.
static inline Value rescaled_epsilon(Number epsilon, Value factor) {
  const Value least = epsilon < LEAST_NORMAL ? epsilon : LEAST_NORMAL;
  return LARGER(epsilon * factor * factor, least);
}
