// Dequantises two neighbouring weights from one load, which is what suits a GPU.
#pragma once

#include <weft/ops/common/quantized/formats.cl>

WEFT_INLINE float2 weight_pair_at(Block block, uint own, uint move) {
  const uint levels = LEVELS_AT(two_bytes_at, 0x101, block, own, move);
  const float2 steps = (float2)(STEPS_WITHIN(, levels, 0), STEPS_WITHIN(, levels, 8));
  const Scaling scaling = scaling_at(block, own, move);
  return scaling.scale * steps - scaling.minimum;
}
