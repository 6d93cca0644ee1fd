// The rotary position embedding of one head.
#pragma once

#include <weft/ops/common/rotation.cl>
#include <weft/ops/common/walk.cl>

// The walk is over the heads: `to` is y, `from` is x, and `indices` the positions.
#define ROPE_PARAMETERS                                                                          \
  WEFT_WALK_PARAMETERS, WeftSize heads, global const WEFT_STORED(HEAD_TYPE) * x, ulong x_offset, \
      ulong x_stride, global WEFT_STORED(HEAD_TYPE) * y, ulong y_offset, ulong y_stride,         \
      global const POSITION *positions, ulong positions_offset, global const float *frequencies, \
      ulong frequencies_offset, ulong frequencies_stride, uint pairs, uint head_dim

#define STEP_OF(pair) STEP_AT(pair, frequencies[frequencies_offset + (pair)*frequencies_stride])

// One head of x and of y, which may be the same.
typedef struct {
  global const HeadEntry* x;
  global HeadEntry* y;
  ulong x_stride, y_stride;
  uint pairs;
} Head;

#define HEAD_AT(place) \
  { x + x_offset + (place).from, y + y_offset + (place).to, x_stride, y_stride, pairs }

WEFT_INLINE void rotate_pair(const Head* head, uint pair, Rotation by) {
  const uint2 at = columns_of_pair(pair, head->pairs);
  const HeadPair turned = rotated((HeadPair)(WEFT_LOAD(HEAD_TYPE, head->x + at.x * head->x_stride),
                                             WEFT_LOAD(HEAD_TYPE, head->x + at.y * head->x_stride)),
                                  by);
  WEFT_STORE(HEAD_TYPE, head->y + at.x * head->y_stride, turned.x);
  WEFT_STORE(HEAD_TYPE, head->y + at.y * head->y_stride, turned.y);
}

// For the columns after those that turn.
WEFT_INLINE void pass_on(const Head* head, uint column) {
  head->y[column * head->y_stride] = head->x[column * head->x_stride];
}
