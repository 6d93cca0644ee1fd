// What a reduction carries along. A Partial is the result of some elements. A Tally is a Partial
// for each component, which takes in one vector at each step.
#pragma once

#include <weft/ops/common/fusion.cl>
#include <weft/ops/common/operator.cl>

typedef VECTOR_OF(uint) Steps;

#define COMPONENT_NUMBERS VECTOR_OF(COMPONENT_NUMBERS_)
#define COMPONENT_NUMBERS_2 (Values)(0, 1)
#define COMPONENT_NUMBERS_4 (Values)(0, 1, 2, 3)
#define COMPONENT_NUMBERS_8 (Values)(0, 1, 2, 3, 4, 5, 6, 7)
#define COMPONENT_NUMBERS_16 (Values)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)

#if FINDS_INDEX

// Whether `a` is strictly the better choice. A NaN is better than any number.
#ifdef OPERATOR_IS_MIN
#define BEATS(a, b) (!((a) >= (b)) && (b) == (b))
#else
#define BEATS(a, b) (!((a) <= (b)) && (b) == (b))
#endif

// An index and the bits of its value. Not every driver can return a struct from a function.
typedef ulong2 Partial;

#define PARTIAL(value, index) ((Partial)((ulong)(index), (ulong)AS(WEFT_BITS(FORMULA_TYPE))(value)))
#define VALUE_OF(partial) AS(WEFT_VALUE(FORMULA_TYPE))((WEFT_BITS(FORMULA_TYPE))(partial).y)
#define RESULT_OF(partial) ((partial).x)

WEFT_INLINE Partial no_partial(void) {
  return PARTIAL(identity(), ULONG_MAX);
}

WEFT_INLINE Partial join(Partial a, Partial b) {
  const T a_value = VALUE_OF(a), b_value = VALUE_OF(b);
  return BEATS(b_value, a_value) || (!BEATS(a_value, b_value) && b.x < a.x) ? b : a;
}

#else

typedef T Partial;

#define no_partial identity
#define join combine
#define PARTIAL(value, index) (value)
#define RESULT_OF(partial) WEFT_NARROW(RESULT_TYPE, , partial)

#endif

typedef struct {
  Values values;
  // When each component found its value, if an index is wanted.
  Steps steps;
} Tally;

WEFT_INLINE void begin_tally(Tally* tally) {
  tally->values = identity();
  tally->steps = 0;
}

// Each component takes its own element.
WEFT_INLINE void take_each(Tally* tally, Values values, uint step) {
#if FINDS_INDEX
  tally->steps =
      VECTOR_OF(convert_int)(BEATS(values, tally->values)) ? (Steps)(step) : tally->steps;
  tally->values = BEATS(values, tally->values) ? values : tally->values;
#elif defined(COMBINE)
  tally->values = COMBINE(FUSION_WIDTH, tally->values, values);
#else
  T old[FUSION_WIDTH], next[FUSION_WIDTH];
  VECTOR_OF(vstore)(tally->values, 0, old);
  VECTOR_OF(vstore)(values, 0, next);
#pragma unroll
  for (uint component = 0; component < FUSION_WIDTH; ++component)
    old[component] = combine(old[component], next[component]);
  tally->values = VECTOR_OF(vload)(0, old);
#endif
}

// The first `components` elements all count towards one result, which `total_of` gives. The user's
// operator must see them in order, so it keeps that result in component 0.
WEFT_INLINE void take_all(Tally* tally, Values values, uint components, uint step) {
#ifdef COMBINE
#ifdef OPERATOR_IS_SUM
  // The other components repeat an element, which only a sum would notice.
  values = COMPONENT_NUMBERS < (Values)((T)components) ? values : (Values)(0);
#endif
  take_each(tally, values, step);
#else
  T each[FUSION_WIDTH];
  VECTOR_OF(vstore)(values, 0, each);
  T total = each[0];
#pragma unroll
  for (uint component = 1; component < FUSION_WIDTH; ++component) {
    if (component < components) total = combine(total, each[component]);
  }
  tally->values.s0 = combine(tally->values.s0, total);
#endif
}

// An index here is `step * FUSION_WIDTH + component`.
WEFT_INLINE Partial total_of(const Tally* tally) {
#ifdef COMBINE
  T values[FUSION_WIDTH];
  uint steps[FUSION_WIDTH];
  VECTOR_OF(vstore)(tally->values, 0, values);
  VECTOR_OF(vstore)(tally->steps, 0, steps);
  Partial partials[FUSION_WIDTH];
#pragma unroll
  for (uint component = 0; component < FUSION_WIDTH; ++component)
    partials[component] =
        PARTIAL(values[component], (ulong)steps[component] * FUSION_WIDTH + component);
#pragma unroll
  for (uint i = FUSION_WIDTH - 1; i > 0; --i)
    partials[(i - 1) / 2] = join(partials[(i - 1) / 2], partials[i]);
  return partials[0];
#else
  return tally->values.s0;
#endif
}
