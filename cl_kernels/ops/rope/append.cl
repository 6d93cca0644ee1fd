// RoPE and the append to a KV cache in one pass. A work-item owns a pair of columns.
#include <weft/ops/common/rotary.cl>

kernel void rope_append(ROTARY_VARARGS global const WEFT_STORED(HEAD_TYPE) * x, ulong x_offset,
                        ulong8 x_strides, uint token_pairs) {
  const uint number = get_global_id(0), token = get_group_id(1);
  if (number >= token_pairs) return;
  const Rotary rotary = ROTARY;
  const uint head = number / HEAD_PAIRS, pair = number - head * HEAD_PAIRS;
  const uint2 at = columns_of_pair(pair, ROTATED_PAIRS);
  x += x_offset + token * x_strides.s0 + head * x_strides.s1;
  rotate_and_append(&rotary, token, head, pair,
                    (HeadPair)(WEFT_LOAD(HEAD_TYPE, x + at.x * x_strides.s2),
                               WEFT_LOAD(HEAD_TYPE, x + at.y * x_strides.s2)));
}
