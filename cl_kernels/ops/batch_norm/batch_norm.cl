// Layer norm's rule over each channel, and the way between its summaries and the caller's
// statistics. In the two kernels here each work-item owns one channel.
#include <weft/ops/common/rows/moments.cl>

#define AFFINE_BY_SET
#include <weft/ops/common/rows/kernels.cl>

#define STATISTIC_PARAMETERS(name) \
  global WEFT_STORED(PARAMETER_TYPE) * name, ulong name##_offset, ulong name##_step
#define ENTRY(name, channel) (name + name##_offset + (channel)*name##_step)

// A channel's number in a field of its bundle's summary.
#define FIELD(name) ((global Number*)&summaries[channel / BUNDLE].name)[channel % BUNDLE]

kernel void read_statistics(ulong channels, global Summary* summaries, STATISTIC_PARAMETERS(mean),
                            STATISTIC_PARAMETERS(variance), WEFT_VALUE(TYPE) epsilon) {
  const ulong channel = get_global_id(0);
  if (channel / BUNDLE * BUNDLE >= channels) return;
  const ulong given = min(channel, channels - 1);  // The last bundle is filled up.
  const Number square_sum = WEFT_LOAD(PARAMETER_TYPE, ENTRY(variance, given));
  // Halved, no distance from the mean overflows. Without a large divisor, its result would anyway.
  const Number factor = RESCALES && square_sum + epsilon > 1 ? 0.5f : 1.0f;
  FIELD(centre) = WEFT_LOAD(PARAMETER_TYPE, ENTRY(mean, given)) * factor;
  FIELD(sum) = 0;
  FIELD(square_sum) = square_sum * factor * factor;
  FIELD(count) = 1;
  FIELD(factor) = factor;
}

kernel void write_statistics(ulong channels, global const Summary* summaries,
                             STATISTIC_PARAMETERS(mean), STATISTIC_PARAMETERS(variance)) {
  const ulong channel = get_global_id(0);
  if (channel >= channels) return;
  const Summary summary = summaries[channel / BUNDLE];
  const Value means = (summary.centre + summary.sum / summary.count) / summary.factor;
  const Value variances = variance_of(summary) / summary.factor / summary.factor;
  WEFT_STORE(PARAMETER_TYPE, ENTRY(mean, channel), ((const Number*)&means)[channel % BUNDLE]);
  WEFT_STORE(PARAMETER_TYPE, ENTRY(variance, channel),
             ((const Number*)&variances)[channel % BUNDLE]);
}
