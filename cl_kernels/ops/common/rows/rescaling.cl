// A norm does not change if its numbers are multiplied by a power of two, and epsilon by its
// square. Bringing the largest near 1 keeps sums of squares from overflowing or vanishing.
#pragma once

#include <weft/ops/common/rows/summary.cl>

#if WEFT_BYTES(TYPE) == 8
#define LEAST_NORMAL DBL_MIN
#define EXPONENT_OF(value) (as_ulong(value) & 0x7ff0000000000000)
#define WITH_EXPONENT as_double
#else
#define LEAST_NORMAL FLT_MIN
#define EXPONENT_OF(value) (as_uint(value) & 0x7f800000)
#define WITH_EXPONENT as_float
#endif

// 1 over the power of two at or below a normal number.
static inline Value inverse_power(Value number) {
  return WITH_EXPONENT(2 * EXPONENT_OF((Value)1) - EXPONENT_OF(number));
}

// The factor for numbers up to this size. It stops short of making epsilon overflow, by when that
// outweighs any square that could still vanish.
static inline Value factor_for(Value size, Value epsilon) {
  const Value least = epsilon > 1 ? 1 : epsilon > 0 ? 0x1p-60f : LEAST_NORMAL;
  return inverse_power(fmin(fmax(size, least), 1 / LEAST_NORMAL));
}

// Adds two sums of squares, each in x with its numbers' factor in y.
static inline Value2 add_squares(Value2 a, Value2 b) {
  const Value2 larger = a.y < b.y ? a : b, smaller = a.y < b.y ? b : a;
  const Value ratio = larger.y * inverse_power(smaller.y);
  return (Value2)(larger.x + smaller.x * ratio * ratio, larger.y);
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
static inline Value rescaled_epsilon(Value epsilon, Value factor) {
  return fmax(epsilon * factor * factor, fmin(epsilon, LEAST_NORMAL));
}
