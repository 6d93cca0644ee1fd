// Rounds numbers of the type TYPE, which lie `stride` apart along a row, to blocks of q8_0 or q4_0.
// The walk is over the blocks. Each step rounds as in GGUF's own tools, so the bytes are theirs.
#pragma OPENCL FP_CONTRACT OFF

#include <weft/common/vectors.cl>
#include <weft/common/work_group.cl>
#include <weft/ops/common/quantized/formats.cl>
#include <weft/ops/common/walk.cl>

#define ROUNDING_PARAMETERS                                                                     \
  WEFT_WALK_PARAMETERS, const global WEFT_STORED(TYPE) * from, ulong from_offset, ulong stride, \
      global uchar *to, ulong to_offset

// OpenCL's own quotient may be a few units off, which one step of Newton's method takes back.
WEFT_INLINE float quotient(float dividend, float divisor) {
  const float rough = dividend / divisor;
  return isnormal(rough) ? fma(fma(-rough, divisor, dividend), 1 / divisor, rough) : rough;
}

// The first of the greatest magnitude, or a NaN.
WEFT_INLINE float extreme_of(const float* numbers) {
  float extreme = numbers[0];
#pragma unroll
  for (uint k = 1; k < BLOCK_WEIGHTS; ++k) {
    if (fabs(numbers[k]) > fabs(extreme) || isnan(numbers[k])) extreme = numbers[k];
  }
  return extreme;
}

WEFT_INLINE void round_block(ROUNDING_PARAMETERS, WeftSize number) {
  const WeftBlock place = weft_block(number, 1, 1, WEFT_WALK);
  float numbers[BLOCK_WEIGHTS];
#pragma unroll
  for (uint k = 0; k < BLOCK_WEIGHTS; ++k)
    numbers[k] = WEFT_LOAD(TYPE, from + from_offset + place.from + k * stride);

  const float extreme = extreme_of(numbers);
  const float scale = WEIGHTS_ARE(q8_0) ? quotient(fabs(extreme), 127) : extreme * -0.125f;
  const float inverse = scale == 0 ? 0 : quotient(1, scale);
  global uchar* block = to + to_offset + place.to;
  *(global ushort*)block = WEFT_NARROW(f16, , scale);
#pragma unroll
  for (uint i = 0; i < BLOCK_BYTES - LEVELS_START; ++i) {
#if WEIGHTS_ARE(q8_0)
    block[LEVELS_START + i] = as_uchar(convert_char_sat(round(numbers[i] * inverse)));
#else
    const float2 steps = (float2)(numbers[i], numbers[i + NIBBLE_DISTANCE]) * inverse;
    const int2 levels = convert_int2(fmin(fmax(steps + 8.5f, 0), 15));
    block[LEVELS_START + i] = levels.x | levels.y << 4;
#endif
  }
}

#define ROUNDING WEFT_WALK, from, from_offset, stride, to, to_offset

// Each work-item owns one block.
kernel void quantize_block(ROUNDING_PARAMETERS, ulong blocks) {
  if (weft_item_number() < blocks) round_block(ROUNDING, weft_item_number());
}

// For CPUs.
kernel void quantize_blocks(ROUNDING_PARAMETERS, WEFT_SHARE_PARAMETERS) {
  WEFT_ONE_WIDE();
  WEFT_FOR_SHARE(number) round_block(ROUNDING, number);
}
