// A convolution as a matrix product, which is how its kernels see it. For each group of channels,
//
//   output[pixel][filter] = sum over k of patch[pixel][k] * weights[filter][k]
//
// A pixel is numbered by (image, y, x) of the output. k is numbered by (row, column, channel) of a
// filter, and runs up to its depth. The matrix of patches is never stored: a pixel's Origin plus a
// k's Tap is a place in the input, or in its padding.
//
// Defines: TYPE; ACTIVATION as a number of weft::Activation; HAS_RESIDUAL; and LONG_SUMS, if the
// depth is so great that the sums need compensation. pack_filters.cl has TYPE alone.
#pragma once

#include <weft/common/compensated.cl>
#include <weft/ops/common/activations.cl>
#include <weft/ops/common/epilogue.cl>
#include <weft/ops/common/images.cl>

typedef struct {
  WeftImages input, residual, output;
  WeftWindow window;
  WeftDivisor channels, filters;  // In one group.
  WeftDivisor filter_width, output_width, output_height;
  ulong pixels;
  long bias_stride;
  uint depth, groups;
} Convolution;

// Every kernel's first parameters. `bias` and `residual` may be null. The residual may be the
// output, so a result is stored only after its own residual has been read.
#define CONVOLUTION_PARAMETERS                                                              \
  EPILOGUE_VARARGS const global Stored *restrict input, ulong input_offset,                 \
      const global Stored *restrict bias, ulong bias_offset, const global Stored *residual, \
      ulong residual_offset, global Stored *output, ulong output_offset, Convolution conv

// Those of the tensor cores' kernels, which read the weights as they are.
#define TENSOR_PARAMETERS                                                              \
  CONVOLUTION_PARAMETERS, const global Stored *restrict weights, ulong weights_offset, \
      ulong filter_stride, TileGrid grid

// Moves the pointers to their first elements, and declares the fused `epilogue`, whose axes are the
// output's.
#define ARRAY_START(strides) 0
#define START_CONVOLUTION()           \
  const Epilogue epilogue = EPILOGUE; \
  (input += input_offset, bias += bias_offset, residual += residual_offset, output += output_offset)

typedef struct {
  uint image, y, x;
} Pixel;

// For kernels that take fewer than 2^31 pixels.
WEFT_INLINE Pixel pixel_of(const Convolution* conv, uint number) {
  Pixel pixel;
  pixel.x = weft_take_small_digit(&number, conv->output_width);
  pixel.y = weft_take_small_digit(&number, conv->output_height);
  pixel.image = number;
  return pixel;
}

// In the output or the residual.
WEFT_INLINE long index_in(WeftImages images, const Convolution* conv, uint pixel_number,
                          uint filter) {
  const Pixel pixel = pixel_of(conv, pixel_number);
  return weft_index(images, pixel.image, filter, pixel.y, pixel.x);
}

// The same for epilogue.cl. Pixels past the last repeat it.
WEFT_INLINE ulong4 coordinates_of(const Convolution* conv, uint pixel_number, uint filter) {
  const Pixel pixel = pixel_of(conv, min(pixel_number, (uint)conv->pixels - 1));
  return (ulong4)(pixel.image, filter, pixel.y, pixel.x);
}
#define NEXT_FILTER (ulong4)(0, 1, 0, 0)

// An Origin is the top left corner of a pixel's patch, and a Tap a distance from there.
typedef struct {
  long index;
  uint y, x;
} Origin, Tap;

// Pixels past the last repeat it. Their sums are never stored.
WEFT_INLINE Origin origin_of(const Convolution* conv, uint group, uint pixel_number) {
  const Pixel pixel = pixel_of(conv, min(pixel_number, (uint)conv->pixels - 1));
  const uint y = weft_window_top(conv->window, pixel.y);
  const uint x = weft_window_left(conv->window, pixel.x);
  const Origin origin = {weft_index(conv->input, pixel.image, group * conv->channels.value, y, x),
                         y, x};
  return origin;
}

// Past the depth, a tap is outside the image from any origin.
WEFT_INLINE Tap tap_of(const Convolution* conv, uint k) {
  uint row = k;
  const uint channel = weft_take_small_digit(&row, conv->channels);
  const uint x = weft_take_small_digit(&row, conv->filter_width) * conv->window.dilation_x;
  const uint y = row * conv->window.dilation_y;
  const Tap tap = {channel * conv->input.channel_stride + y * conv->input.row_stride +
                       x * conv->input.column_stride,
                   k < conv->depth ? y : 1u << 31, x};
  return tap;
}

WEFT_INLINE bool meets_image(const Convolution* conv, Origin origin, Tap tap) {
  return weft_is_inside(conv->input, origin.y + tap.y, origin.x + tap.x);
}

// A block of the product, by its first pixel and its first filter within a group.
typedef struct {
  uint pixel, filter, group;
} Tile;

// The numbers of tiles across the filters and down the pixels.
typedef struct {
  WeftDivisor across, down;
} TileGrid;

// Tiles that share their pixels are neighbours, and so meet in the cache.
WEFT_INLINE Tile tile_at(TileGrid grid, uint number, uint pixels, uint filters) {
  Tile tile;
  tile.group = number;
  tile.filter = weft_take_small_digit(&tile.group, grid.across) * filters;
  tile.pixel = weft_take_small_digit(&tile.group, grid.down) * pixels;
  return tile;
}

// Among those of all groups. Filters past the group's last repeat it.
WEFT_INLINE uint filter_number(const Convolution* conv, uint group, uint filter) {
  return group * conv->filters.value + min(filter, conv->filters.value - 1);
}

WEFT_INLINE Value bias_of(const Convolution* conv, const global Stored* bias, uint group,
                          uint filter) {
  if (!bias) return 0;
  const uint number = filter_number(conv, group, filter);
  return WEFT_LOAD(TYPE, bias + number * conv->bias_stride);
}

// For a value or a vector of them.
#define ACTIVATE(x) WEFT_ACTIVATE(ACTIVATION, TYPE, x)
