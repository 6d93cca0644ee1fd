// Dequantises two neighbouring weights from one load, which is what suits a GPU.
#pragma once

#include <weft/ops/common/quantized/formats.cl>

// GPUs are slow to convert integers. So each level becomes the low bits of a float with such an
// exponent that they count in ones, where it lies.
WEFT_INLINE float2 weight_pair_at(Block block, uint own, uint move) {
  const uint levels = LEVELS_AT(two_bytes_at, 0x101, block, own, move);
  const float2 steps =
      (float2)(as_float((levels & 0xff) | as_uint(0x1p23f)) - (0x1p23f + ZERO_LEVEL),
               as_float((levels & 0xff00) | as_uint(0x1p15f)) - (0x1p15f + ZERO_LEVEL));
  const Scaling scaling = scaling_at(block, own, move);
  return scaling.scale * steps - scaling.minimum;
}
