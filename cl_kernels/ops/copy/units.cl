// A copy in the order of `to`. Each work-item owns UNITS units of up to 16 bytes, a group's size
// apart. All loads come before the first store, so that they are in flight together.
#include <weft/ops/common/walk.cl>

#define COPY_PARAMETERS                                                             \
  WEFT_WALK_PARAMETERS, WeftSize count, global const UNIT *from, ulong from_offset, \
      global UNIT *to, ulong to_offset

kernel void copy_units(COPY_PARAMETERS) {
  UNIT values[UNITS];
  WeftSize places[UNITS];
#pragma unroll
  for (uint k = 0; k < UNITS; ++k) {
    const WeftBlock unit = weft_block(weft_unit_number(k, UNITS), 1, 1, WEFT_WALK);
    places[k] = unit.to;
    if (weft_unit_number(k, UNITS) < count) values[k] = from[from_offset + unit.from];
  }
#pragma unroll
  for (uint k = 0; k < UNITS; ++k) {
    if (weft_unit_number(k, UNITS) < count) to[to_offset + places[k]] = values[k];
  }
}

// The same for one stretch of memory, where a unit's number is its place.
kernel void copy_stretch(COPY_PARAMETERS) {
  const WeftSize first = weft_unit_number(0, UNITS);
  const uint step = get_local_size(0);
  from += from_offset + first;
  to += to_offset + first;
  if (weft_unit_number(UNITS - 1, UNITS) >= count) {
    for (uint i = 0; first + i < count; i += step) to[i] = from[i];
    return;
  }
  UNIT values[UNITS];
#pragma unroll
  for (uint k = 0; k < UNITS; ++k) values[k] = from[k * step];
#pragma unroll
  for (uint k = 0; k < UNITS; ++k) to[k * step] = values[k];
}
