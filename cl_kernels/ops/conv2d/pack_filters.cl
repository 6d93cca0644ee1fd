// Rewrites the weights as values in panels, [group][panel][k][filter], padded with zeros. A
// work-item writes a run of filters for one k. Neighbours read neighbouring weights: if those are
// NCHW, `taps_per_channel` is a filter's area, and else 1.
//
// If `taps` is not null, it gets the Tap of each k.

#define ACTIVATION 0
#include "convolution.cl"

typedef WEFT_VECTOR(TYPE, 4) Quad;

kernel void pack_filters(Convolution conv, const global Stored* restrict weights,
                         ulong weights_offset, WeftImages from, uint group_filters,
                         global Value* restrict packed, global Tap* restrict taps, ulong runs,
                         uint run_length, WeftDivisor taps_per_channel, WeftDivisor padded_depth,
                         WeftDivisor panel_runs, WeftDivisor group_panels) {
  if (get_global_id(0) >= runs) return;
  weights += weights_offset;
  ulong number = get_global_id(0);
  uint k = weft_take_digit(&number, padded_depth);
  if (k < conv.depth) {
    const uint tap = weft_take_small_digit(&k, taps_per_channel);
    k += tap * conv.channels.value;
  }
  if (taps && number == 0) taps[k] = tap_of(&conv, k);
  const uint run = weft_take_digit(&number, panel_runs);
  packed += ((number * padded_depth.value + k) * panel_runs.value + run) * run_length;
  const uint panel = weft_take_digit(&number, group_panels);
  const uint first = (panel * panel_runs.value + run) * run_length;

  uint row = k;
  const uint channel = weft_take_small_digit(&row, conv.channels);
  const uint column = weft_take_small_digit(&row, conv.filter_width);
  const long index = weft_index(from, number * group_filters + first, channel, row, column);
  const uint present = k < conv.depth ? sub_sat(group_filters, first) : 0;
#define WEIGHT(i) ((i) < present ? WEFT_LOAD(TYPE, weights + index + (i)*from.image_stride) : 0)
#pragma unroll 4
  for (uint i = 0; i + 4 <= run_length; i += 4)
    *(global Quad*)(packed + i) = (Quad)(WEIGHT(i), WEIGHT(i + 1), WEIGHT(i + 2), WEIGHT(i + 3));
  for (uint i = run_length & ~3u; i < run_length; ++i) packed[i] = WEIGHT(i);
}
