// Copies 16-bit images, or filters, into NHWC with each group's channels padded with zeros to whole
// packs of eight. A work-item writes one pack.
//
// Filters may be bundled (bundles.cl). Their channels then move on by one group's after every
// `own_filters` of them, and start anew with each `bundle` of such groups.

#define TYPE u16
#include <weft/ops/common/images.cl>

kernel void pad_channels(const global ushort* restrict from, ulong from_offset, WeftImages images,
                         uint channels, global uint4* restrict to, ulong packs,
                         WeftDivisor group_packs, WeftDivisor groups, WeftDivisor width,
                         WeftDivisor height, WeftDivisor own_filters, WeftDivisor bundle) {
  if (get_global_id(0) >= packs) return;
  ulong number = get_global_id(0);
  uint first = 8 * weft_take_digit(&number, group_packs);
  const uint group = weft_take_digit(&number, groups);
  const uint x = weft_take_digit(&number, width);
  const uint y = weft_take_digit(&number, height);
  const ulong image = number;
  weft_take_digit(&number, own_filters);
  first -= weft_take_digit(&number, bundle) * channels;
  from += from_offset + weft_index(images, image, group * channels, y, x) +
          (int)first * images.channel_stride;

#define NUMBER(i) (first + i < channels ? from[i * images.channel_stride] : (ushort)0)
#define PAIR(i) (NUMBER(i) | (uint)NUMBER((i + 1)) << 16)
  to[get_global_id(0)] = (uint4)(PAIR(0), PAIR(2), PAIR(4), PAIR(6));
}
