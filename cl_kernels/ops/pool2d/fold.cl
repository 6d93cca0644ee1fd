// What the kernels of pooling do with the pixels of a window.
//
// Defines: IS_MAX, and those of <weft/ops/common/image_vectors.cl>.
#pragma once

#include <weft/ops/common/image_vectors.cl>

#define POOL_PARAMETERS                                                                      \
  const global Stored *restrict input, ulong input_offset, WeftImages from,                  \
      global Stored *restrict output, ulong output_offset, WeftImages to, WeftWindow window, \
      uint counts_padding, WeftImageWalk walk

#if IS_MAX
#define NOTHING WEFT_LOWEST(TYPE)
// Once the maximum is NaN nothing exceeds it, so it stays.
#define FOLD(total, value) (((value) > (total)) | ((value) != (value)) ? (value) : (total))
#else
#define NOTHING ((Value)0)
#define FOLD(total, value) ((total) + (value))
#endif

// How many of `size` pixels from `start` on lie within `extent`.
WEFT_INLINE int pixels_inside(uint start, uint size, uint extent) {
  return min((int)(start + size), (int)extent) - max((int)start, 0);
}

// What the sum of the window of an output's pixel is divided by.
WEFT_INLINE Value pixels_counted(WeftImages input, WeftWindow window, uint y, uint x,
                                 bool counts_padding) {
  if (counts_padding) return (Value)window.height * window.width;
  return (Value)pixels_inside(weft_window_top(window, y), window.height, input.height) *
         pixels_inside(weft_window_left(window, x), window.width, input.width);
}
