// Convolution with too few filters in a group to make a matrix product of, as a depthwise one has.
//
// A work-item owns a vector of neighbouring outputs (<weft/common/image_lanes.cl>). They are
// neighbouring filters only where each filter has one channel to itself. The weights are one panel
// of pack_filters.cl that is `pitch` wide, with the filters of all groups side by side.

#include <weft/common/image_lanes.cl>

#include "convolution.cl"

#define FILTER_LANES WEFT_ALONG(LANES, 1, 1)

kernel void conv_direct(CONVOLUTION_PARAMETERS, const global Value* restrict weights, ulong pitch,
                        ulong vectors, ulong8 digits) {
  if (get_global_id(0) >= vectors) return;
  const Convolution conv = CONVOLUTION;
  const WeftWindow window = conv.window;
  const WeftPlace place = weft_place(get_global_id(0), digits, conv.output, LANES);
  const uint step = WEFT_ALONG(1, window.stride_y, window.stride_x);
  uint group = place.channel;
  const uint filter = weft_take_small_digit(&group, conv.filters);
  const uint channels = WEFT_ALONG(1, conv.channels.value, conv.channels.value);

  Lanes sums = 0, excess = 0;
  for (uint channel = 0; channel < channels && conv.depth > 0; ++channel) {
    const global Value* weight = weights + channel * pitch + place.channel;
    for (uint row = 0; row < window.height; ++row) {
      for (uint column = 0; column < window.width; ++column, weight += channels * pitch) {
        WeftPlace source = place;
        source.channel = group * channels + channel;
        source.y = weft_window_top(window, place.y) + row * window.dilation_y;
        source.x = weft_window_left(window, place.x) + column * window.dilation_x;
        const Lanes factors = FILTER_LANES == 1 ? (Lanes)*weight : *(const global Lanes*)weight;
        const Lanes values = weft_load_lanes(input, conv.input, source, step, 0);
        if (LONG_SUMS)
          WEFT_ADD_COMPENSATED(Lanes, sums, excess, values * factors);
        else
          sums += values * factors;
      }
    }
  }

  if (bias) {
    Value biases[LANES];
#pragma unroll
    for (uint lane = 0; lane < LANES; ++lane) {
      const uint ahead = WEFT_ALONG(min(lane, place.lanes - 1), 0, 0);
      biases[lane] = bias_of(&conv, bias, group + ahead, filter);
    }
    sums += WEFT_JOIN(vload, LANES)(0, biases);
  }
  weft_store_lanes(output, conv.output, place, ACTIVATE(sums));
}
