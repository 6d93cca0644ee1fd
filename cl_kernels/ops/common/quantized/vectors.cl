// Dequantises WEIGHTS_WIDTH neighbouring weights as a vector, which is what suits a CPU.
#pragma once

#include <weft/ops/common/quantized/formats.cl>

typedef WEFT_JOIN(float, WEIGHTS_WIDTH) Weights;

#define WIDENED_BYTES_AT(address) \
  WEFT_JOIN(convert_int, WEIGHTS_WIDTH)(WEFT_JOIN(vload, WEIGHTS_WIDTH)(0, address))

// level - ZERO_LEVEL.
WEFT_INLINE Weights steps_at(Block block, uint own, uint move) {
#if WEIGHTS_ARE(q8_0)
  const WEIGHTS_SPACE char* steps = (const WEIGHTS_SPACE char*)block + LEVELS_START + own + move;
  return WEFT_JOIN(convert_float, WEIGHTS_WIDTH)(WIDENED_BYTES_AT(steps));
#else
  return WEFT_JOIN(convert_float,
                   WEIGHTS_WIDTH)(LEVELS_AT(WIDENED_BYTES_AT, 1, block, own, move) - ZERO_LEVEL);
#endif
}

WEFT_INLINE Weights weights_at(Block block, uint own, uint move) {
  const Scaling scaling = scaling_at(block, own, move);
  return scaling.scale * steps_at(block, own, move) - scaling.minimum;
}
