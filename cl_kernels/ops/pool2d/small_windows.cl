// Pooling in which a work-item owns a vector of neighbouring outputs, and visits their windows'
// pixels in step.

#include "fold.cl"

kernel void pool_small_windows(POOL_PARAMETERS) {
  if (get_global_id(0) >= walk.vectors) return;
  input += input_offset;
  output += output_offset;
  const WeftPlace place = weft_place(get_global_id(0), walk, to, VECTOR_WIDTH);
  const uint step = WEFT_ALONG(1, window.stride_y, window.stride_x);

  Vector total = NOTHING;
  for (uint row = 0; row < window.height; ++row) {
    for (uint column = 0; column < window.width; ++column) {
      WeftPlace source = place;
      source.y = weft_window_top(window, place.y) + row;
      source.x = weft_window_left(window, place.x) + column;
      const Vector values = weft_load_vector(input, from, source, step, NOTHING);
      total = FOLD(total, values);
    }
  }

#if !IS_MAX
  Value counts[VECTOR_WIDTH];
#pragma unroll
  for (uint component = 0; component < VECTOR_WIDTH; ++component) {
    counts[component] = pixels_counted(from, window, place.y + WEFT_ALONG(0, component, 0),
                                       place.x + WEFT_ALONG(0, 0, component), counts_padding);
  }
  total /= WEFT_JOIN(vload, VECTOR_WIDTH)(0, counts);
#endif
  weft_store_vector(output, to, place, total);
}
