// Batches of images with any strides, and windows that slide over them. The host fills in these
// structs.
//
// Coordinates are unsigned and wrap around, so that one comparison finds the padding on both sides.
//
// Defines: TYPE, the type of the elements.
#pragma once

#include <weft/common/vectors.cl>

typedef WEFT_STORED(TYPE) Stored;
typedef WEFT_VALUE(TYPE) Value;

typedef struct {
  long end;  // One past the last element's index.
  long image_stride, channel_stride, row_stride, column_stride;
  uint height, width;
} WeftImages;

// An element's index from the first. It may be in the padding, and then must not be read.
WEFT_INLINE long weft_index(WeftImages images, ulong image, uint channel, uint y, uint x) {
  return (long)image * images.image_stride + channel * images.channel_stride +
         (int)y * images.row_stride + (int)x * images.column_stride;
}

WEFT_INLINE bool weft_is_inside(WeftImages images, uint y, uint x) {
  return (y < images.height) & (x < images.width);
}

typedef struct {
  uint height, width;
  uint stride_y, stride_x, padding_y, padding_x, dilation_y, dilation_x;
} WeftWindow;

// Where the window of an output's row or column starts in the input.
WEFT_INLINE uint weft_window_top(WeftWindow window, uint y) {
  return y * window.stride_y - window.padding_y;
}

WEFT_INLINE uint weft_window_left(WeftWindow window, uint x) {
  return x * window.stride_x - window.padding_x;
}

// A number to divide by with one multiplication.
typedef struct {
  uint value, shift;
  ulong multiplier;
} WeftDivisor;

// Divides a number below 2^63 in place, and gives the remainder.
WEFT_INLINE uint weft_take_digit(ulong* number, WeftDivisor divisor) {
  const uint low = *number;
  *number = (mul_hi(*number, divisor.multiplier) + *number) >> divisor.shift;
  return low - (uint)*number * divisor.value;
}

// The same for a number below 2^31, which is quicker.
WEFT_INLINE uint weft_take_small_digit(uint* number, WeftDivisor divisor) {
  const uint whole = *number;
  const uint multiplier = (uint)((divisor.multiplier - 1) >> 32) + 1;
  *number = (mul_hi(whole, multiplier) + whole) >> divisor.shift;
  return whole - *number * divisor.value;
}
