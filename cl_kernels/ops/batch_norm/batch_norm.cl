// Layer norm's rule over each channel, and the way between its summaries and the caller's
// statistics. In the two kernels here each work-item owns one channel.
#include <weft/ops/common/rows/moments.cl>

#define AFFINE_BY_SET
#include <weft/ops/common/rows/kernels.cl>

#define STATISTIC_PARAMETERS(name) \
  global WEFT_STORED(PARAMETER_TYPE) * name, ulong name##_offset, ulong name##_step
#define ENTRY(name, channel) (name + name##_offset + (channel)*name##_step)

kernel void read_statistics(ulong channels, global Summary* summaries, STATISTIC_PARAMETERS(mean),
                            STATISTIC_PARAMETERS(variance), WEFT_VALUE(TYPE) epsilon) {
  const ulong channel = get_global_id(0);
  if (channel >= channels) return;
  const Summary summary = {WEFT_LOAD(PARAMETER_TYPE, ENTRY(mean, channel)), 0,
                           WEFT_LOAD(PARAMETER_TYPE, ENTRY(variance, channel)), 1, 1};
  // Halved, no distance from the mean overflows. Without a large divisor, its result would anyway.
  summaries[channel] =
      rescaled(summary, RESCALES && summary.square_sum + epsilon > 1 ? 0.5f : 1.0f);
}

kernel void write_statistics(ulong channels, global const Summary* summaries,
                             STATISTIC_PARAMETERS(mean), STATISTIC_PARAMETERS(variance)) {
  const ulong channel = get_global_id(0);
  if (channel >= channels) return;
  const Summary summary = summaries[channel];
  WEFT_STORE(PARAMETER_TYPE, ENTRY(mean, channel),
             (summary.centre + summary.sum / summary.count) / summary.factor);
  WEFT_STORE(PARAMETER_TYPE, ENTRY(variance, channel),
             variance_of(summary) / summary.factor / summary.factor);
}
