#pragma once

static inline float ptx_power_of_two(float x) {
  const float power = exp2(x);
  return power < FLT_MIN ? 0 : power;
}
