// A call's weft::Operator, for the suite's kernels: the type `T`, `T combine(T a, T b)` and
// `T identity(void)`. The host defines OPERATOR_TYPE, and either OPERATOR_IS_SUM, _MIN or _MAX, or
// the header "operator" with the user's code.
//
// The built-in ones are commutative, and also have COMBINE(width, a, b), which works on vectors.
#pragma once

#include <weft/common/types.cl>

typedef WEFT_VALUE(OPERATOR_TYPE) T;

#if defined(OPERATOR_IS_SUM) && WEFT_IS_FLOATING(OPERATOR_TYPE)
#define COMBINE(width, a, b) ((a) + (b))
#define IDENTITY 0
#elif defined(OPERATOR_IS_SUM)
// Only unsigned sums wrap around by definition.
#define CAST_TO(type, width) WEFT_JOIN(convert_, WEFT_JOIN(type, width))
#define UNSIGNED(width, a) CAST_TO(WEFT_BITS(OPERATOR_TYPE), width)(a)
#define COMBINE(width, a, b) \
  CAST_TO(WEFT_VALUE(OPERATOR_TYPE), width)(UNSIGNED(width, a) + UNSIGNED(width, b))
#define IDENTITY 0
#elif defined(OPERATOR_IS_MIN)
#define COMBINE(width, a, b) ((b) < (a) || (b) != (b) ? (b) : (a))
#define IDENTITY WEFT_HIGHEST(OPERATOR_TYPE)
#elif defined(OPERATOR_IS_MAX)
#define COMBINE(width, a, b) ((b) > (a) || (b) != (b) ? (b) : (a))
#define IDENTITY WEFT_LOWEST(OPERATOR_TYPE)
#endif

#ifdef COMBINE
static inline T combine(T a, T b) {
  return COMBINE(, a, b);
}
static inline T identity(void) {
  return IDENTITY;
}
#else
#include "operator"
#endif
