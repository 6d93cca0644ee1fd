// Groups too narrow for a matrix unit are bundled: several are taken as one, whose weights are
// block-diagonal. But a zero times an infinity or a NaN is a NaN, which would leak into the other
// groups of the bundle. So any sum that comes out as a NaN is worked out again from its own group.
//
// Defines: OWN_CHANNELS and OWN_FILTERS, the size of a group within a bundle, if there are bundles.
#pragma once

#include "strip.cl"

// What a sum is made of.
typedef struct {
  const global Stored *input, *weights, *bias, *residual;
  ulong filter_stride;
} Terms;

// From a kernel's parameters, after START_CONVOLUTION.
#define TERMS \
  { input, weights + weights_offset, bias, residual, filter_stride }

#ifdef OWN_CHANNELS

WEFT_INLINE float own_sum(const Convolution* conv, const Terms* terms, Tile at) {
  const uint filter = filter_number(conv, at.group, at.filter);
  const Origin origin = origin_of(conv, at.group, at.pixel);
  float sum = bias_of(conv, terms->bias, at.group, at.filter);
  if (HAS_RESIDUAL)
    sum += WEFT_LOAD(TYPE, terms->residual + index_in(conv->residual, conv, at.pixel, filter));
#pragma unroll 1
  for (uint k = at.filter / OWN_FILTERS * OWN_CHANNELS; k < conv->depth;
       k += conv->channels.value) {
    const Tap tap = tap_of(conv, k);
    const bool exists = meets_image(conv, origin, tap);
#pragma unroll 1
    for (uint channel = 0; channel < OWN_CHANNELS; ++channel) {
      sum += (exists ? WEFT_LOAD(TYPE, terms->input + origin.index + tap.index + channel) : 0) *
             WEFT_LOAD(TYPE, terms->weights + filter * terms->filter_stride + k + channel);
    }
  }
  return sum;
}

// The sums have their bias and their residual. Registers cannot be indexed, so each is selected.
WEFT_INLINE void mend_leaks(float sums[FILTER_SUMS], const Convolution* conv, const Terms* terms,
                            Tile strip) {
  float total = 0;
  WEFT_EACH(i, FILTER_SUMS) total += sums[i];
  if (!isnan(total)) return;
#pragma unroll 1
  for (uint i = 0; i < FILTER_SUMS; ++i) {
    const Tile at = {strip.pixel + weft_c_row(i), strip.filter + weft_c_column(i), strip.group};
    bool has_leak = false;
    WEFT_EACH(j, FILTER_SUMS) has_leak |= (j == i) & isnan(sums[j]);
    if (!has_leak || at.pixel >= conv->pixels || at.filter >= conv->filters.value) continue;
    const float sum = own_sum(conv, terms, at);
    WEFT_EACH(j, FILTER_SUMS) sums[j] = j == i ? sum : sums[j];
  }
}

#else

WEFT_INLINE void mend_leaks(float sums[FILTER_SUMS], const Convolution* conv, const Terms* terms,
                            Tile strip) {}

#endif
