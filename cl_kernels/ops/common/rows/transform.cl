// All that turns a set's numbers into results, but for a weight and a bias by column.
#pragma once

#include <weft/ops/common/rows/rescaling.cl>

// y = term_of(x * factor, centre) * scale + offset.
typedef struct {
  Value factor, centre, scale, offset;
} Transform;

WEFT_INLINE Transform transform_of(Summary summary, Number epsilon, Value weight, Value bias) {
  const Scaling scaling = find_scaling(summary, rescaled_epsilon(epsilon, summary.factor));
  const Value scale = scaling.scale * weight;
  const Transform transform = {RESCALES ? summary.factor : (Value)1, summary.centre, scale,
                               bias - scaling.shift * scale};
  return transform;
}

// The includer defines `parameter_of_set`, for a set or the first `count` of a bundle.
// This is a macro, since Oclgrind cannot run an inlined function that loads and returns a struct.
#ifdef AFFINE_BY_SET
#define transform_for(summary, epsilon, weight, bias, set, count)                   \
  transform_of(summary, epsilon,                                                    \
               (weight).is_given ? parameter_of_set(weight, set, count) : (Value)1, \
               (bias).is_given ? parameter_of_set(bias, set, count) : (Value)0)
#else
#define transform_for(summary, epsilon, weight, bias, set, count) \
  transform_of(summary, epsilon, 1, 0)
#endif

WEFT_INLINE Values terms_of(Values numbers, Transform transform) {
  return term_of(RESCALES ? numbers * transform.factor : numbers, transform.centre);
}

#if defined(AFFINE_BY_SET) || defined(CENTRE_IS_LARGEST)
#define AFFINE_BY_COLUMN 0
#else
#define AFFINE_BY_COLUMN 1
#endif
