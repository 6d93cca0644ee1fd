// Direct convolution of any size, which leaves the reuse of pixels to the caches. A CPU uses it for
// groups with very few filters, and a GPU for what its other kernels refuse.
//
// A work-item owns a vector of neighbouring outputs (<weft/ops/common/image_vectors.cl>). They are
// neighbouring filters only where each filter has one channel to itself. The weights are one panel
// of pack_filters.cl that is `pitch` wide, with the filters of all groups side by side.

#include "finish_vector.cl"

#define VECTOR_FILTERS WEFT_ALONG(VECTOR_WIDTH, 1, 1)

kernel void conv_direct(CONVOLUTION_PARAMETERS, const global Value* restrict weights, ulong pitch,
                        WeftImageWalk walk) {
  if (get_global_id(0) >= walk.vectors) return;
  START_CONVOLUTION();
  const WeftWindow window = conv.window;
  const WeftPlace place = weft_place(get_global_id(0), walk, conv.output, VECTOR_WIDTH);
  const uint step = WEFT_ALONG(1, window.stride_y, window.stride_x);
  uint group = place.channel;
  weft_take_small_digit(&group, conv.filters);
  const uint channels = WEFT_ALONG(1, conv.channels.value, conv.channels.value);

  Vector sums = 0, excess = 0;
  for (uint channel = 0; channel < channels && conv.depth > 0; ++channel) {
    const global Value* weight = weights + channel * pitch + place.channel;
    for (uint row = 0; row < window.height; ++row) {
      for (uint column = 0; column < window.width; ++column, weight += channels * pitch) {
        WeftPlace source = place;
        source.channel = group * channels + channel;
        source.y = weft_window_top(window, place.y) + row * window.dilation_y;
        source.x = weft_window_left(window, place.x) + column * window.dilation_x;
        const Vector filter_values =
            VECTOR_FILTERS == 1 ? (Vector)*weight : *(const global Vector*)weight;
        const Vector values = weft_load_vector(input, conv.input, source, step, 0);
        if (LONG_SUMS)
          WEFT_ADD_COMPENSATED(Vector, sums, excess, values * filter_values);
        else
          sums += values * filter_values;
      }
    }
  }
  finish_vector(sums, place, &conv, bias, residual, &epilogue, output);
}
