// RoPE fused with the append to a KV cache, for one pair of columns of tokens x heads x head_dim.
// Some heads turn, some go to their token's slot of the cache, and all are stored.
//
// Defines: those of rotation.cl; SLOT, an integer type; HEAD_PAIRS, and the ROTATED_PAIRS of them.
#pragma once

#include <weft/ops/common/rotation.cl>

#define ROTARY_VARARGS                                                                           \
  ulong8 rotating, ulong8 appending, global WEFT_STORED(HEAD_TYPE) * heads, ulong heads_offset,  \
      global const POSITION *positions, ulong positions_offset, global const float *frequencies, \
      ulong frequencies_offset, global WEFT_STORED(HEAD_TYPE) * cache, ulong cache_offset,       \
      global const SLOT *slots, ulong slots_offset,

// Rows of heads, and a range of those heads.
typedef struct {
  global HeadEntry* first;
  ulong row_stride, head_stride, column_stride;
  uint first_head, end_head;
} Heads;

typedef struct {
  Heads result, cache;
  global const POSITION* positions;
  global const float* frequencies;
  global const SLOT* slots;
  ulong position_stride, frequency_stride, slot_stride, slot_count;
} Rotary;

// Initialises a Rotary from a kernel's parameters.
#define HEADS_IN(first, numbers) \
  { first, numbers.s0, numbers.s1, numbers.s2, numbers.s5, numbers.s6 }
#define ROTARY                                                                                \
  {                                                                                           \
    HEADS_IN(heads + heads_offset, rotating), HEADS_IN(cache + cache_offset, appending),      \
        positions + positions_offset, frequencies + frequencies_offset, slots + slots_offset, \
        rotating.s3, rotating.s4, appending.s3, appending.s4                                  \
  }

WEFT_INLINE bool is_among(Heads heads, uint head) {
  return head >= heads.first_head && head < heads.end_head;
}

WEFT_INLINE void store_head_pair(Heads heads, ulong row, uint head, uint2 at, HeadPair values) {
  global HeadEntry* to = heads.first + row * heads.row_stride + head * heads.head_stride;
  WEFT_STORE(HEAD_TYPE, to + at.x * heads.column_stride, values.x);
  WEFT_STORE(HEAD_TYPE, to + at.y * heads.column_stride, values.y);
}

// As in scatter, a bad slot is passed over.
WEFT_INLINE void rotate_and_append(const Rotary* rotary, ulong token, uint head, uint pair,
                                   HeadPair values) {
  const bool is_appended = is_among(rotary->cache, head);
  const ulong slot = is_appended ? (ulong)rotary->slots[token * rotary->slot_stride] : ULONG_MAX;
  if (is_among(rotary->result, head) && pair < ROTATED_PAIRS) {
    const WeftStep step = STEP_AT(pair, rotary->frequencies[pair * rotary->frequency_stride]);
    values = rotated(values, rotation_by(rotary->positions[token * rotary->position_stride], step));
  }
  const uint2 at = columns_of_pair(pair, ROTATED_PAIRS);
  store_head_pair(rotary->result, token, head, at, values);
  if (slot < rotary->slot_count)
    store_head_pair(rotary->cache, slot, head - rotary->cache.first_head, at, values);
}
