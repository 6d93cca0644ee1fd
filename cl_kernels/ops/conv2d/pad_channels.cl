// Copies 16-bit images, or filters, into NHWC with each group's channels padded with zeros to whole
// packs of eight. A work-item writes one pack.

#define TYPE u16
#include <weft/ops/common/images.cl>

kernel void pad_channels(const global ushort* restrict from, ulong from_offset, WeftImages images,
                         uint channels, global uint4* restrict to, ulong packs,
                         WeftDivisor group_packs, WeftDivisor groups, WeftDivisor width,
                         WeftDivisor height) {
  if (get_global_id(0) >= packs) return;
  ulong number = get_global_id(0);
  const uint first = 8 * weft_take_digit(&number, group_packs);
  const uint group = weft_take_digit(&number, groups);
  const uint x = weft_take_digit(&number, width);
  const uint y = weft_take_digit(&number, height);
  from += from_offset + weft_index(images, number, group * channels + first, y, x);

  ushort pack[8];
#pragma unroll
  for (uint i = 0; i < 8; ++i) pack[i] = first + i < channels ? from[i * images.channel_stride] : 0;
  to[get_global_id(0)] = as_uint4(vload8(0, pack));
}
