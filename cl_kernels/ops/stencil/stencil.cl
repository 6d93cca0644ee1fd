// What the stencils share. The walk's columns and rows are those of a plane, and the filter reaches
// `left` columns and `top` rows back from each output. A flipped filter has negative strides.
#pragma once

#include <weft/common/compensated.cl>
#include <weft/common/types.cl>
#include <weft/ops/common/walk.cl>

#define Real WEFT_VALUE(TYPE)

#define STENCIL_PARAMETERS                                                                        \
  global const Real *restrict from, ulong from_offset, global Real *restrict to, ulong to_offset, \
      global const Real *restrict filter, long filter_offset, long filter_columns,                \
      long filter_column_stride, long left, long filter_rows, long filter_row_stride, long top,   \
      uint border

#define WEIGHT(row, column) \
  filter[filter_offset + (row)*filter_row_stride + (column)*filter_column_stride]

// As weft::Border.
enum { BORDER_ZERO, BORDER_CLAMP, BORDER_MIRROR };

// The index that stands for `at` in a dimension of this size, or -1 for a zero.
static inline long source_of(long at, long size, uint border) {
  if ((ulong)at < (ulong)size) return at;
  if (border == BORDER_ZERO) return -1;
  if (border == BORDER_CLAMP || size == 1) return at < 0 ? 0 : size - 1;
  const ulong period = 2 * (size - 1);
  const ulong folded = abs(at) % period;
  return min(folded, period - folded);
}

// The place in `from` of the plane that a block lies in.
#define PLANE_START(block) \
  (from_offset + block.from - block.column * from_strides.s0 - block.row * from_strides.s1)
