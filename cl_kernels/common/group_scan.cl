// An exclusive scan over a one-dimensional work-group of any size, for any kernel:
//
//   #include <weft/common/group_scan.cl>
//   WEFT_DEFINE_GROUP_SCAN(group_offsets, uint, add)
//   ...
//   local uint room[256];
//   uint total;
//   const uint before = group_offsets(mine, 0, room, &total);
//
// The second argument is the identity. Every work-item must call it. Each gets the combination of
// the values of the work-items before it, and in `total` that of all. `room` has an entry for each,
// and is free again on return. T may be a struct. `combine` need only be associative: it sees the
// values in the order of the work-items, and in the same way each time.
//
// It shuffles within the sub-groups of sub_group.cl. With WEFT_USE_PTX defined those are NVIDIA's
// warps. The group must then be whole warps, and `room` needs an entry for each warp only.
// `name_in_warp(value)` is then a warp's inclusive scan.
//
// WEFT_DEFINE_KOGGE_STONE_SCAN and WEFT_DEFINE_BRENT_KUNG_SCAN define the same function by those
// networks, always with an entry of `room` for each work-item.
#pragma once

#include <weft/common/sub_group.cl>
#include <weft/common/work_group.cl>

// log n rounds, in each of which nearly every work-item combines.
#define WEFT_DEFINE_KOGGE_STONE_SCAN(name, T, combine)                 \
  static inline T name(T value, T identity, local T* room, T* total) { \
    const uint item = get_local_id(0);                                 \
    const uint items = get_local_size(0);                              \
    room[item] = value;                                                \
    barrier(CLK_LOCAL_MEM_FENCE);                                      \
    for (uint reach = 1; reach < items; reach *= 2) {                  \
      if (item >= reach) value = combine(room[item - reach], value);   \
      barrier(CLK_LOCAL_MEM_FENCE);                                    \
      room[item] = value;                                              \
      barrier(CLK_LOCAL_MEM_FENCE);                                    \
    }                                                                  \
    value = identity;                                                  \
    if (item > 0) value = WEFT_LOAD_NOW(T, room + item - 1);           \
    *total = WEFT_LOAD_NOW(T, room + items - 1);                       \
    barrier(CLK_LOCAL_MEM_FENCE);                                      \
    return value;                                                      \
  }

// A tree up and a tree down: 2 log n rounds, but under 2n combinations in all.
#define WEFT_DEFINE_BRENT_KUNG_SCAN(name, T, combine)                     \
  static inline T name(T value, T identity, local T* room, T* total) {    \
    const uint item = get_local_id(0);                                    \
    const uint items = get_local_size(0);                                 \
    room[item] = value;                                                   \
    barrier(CLK_LOCAL_MEM_FENCE);                                         \
    for (uint reach = 1; 2 * reach <= items; reach *= 2) {                \
      const uint at = 2 * reach * (item + 1) - 1;                         \
      if (at < items) room[at] = combine(room[at - reach], room[at]);     \
      barrier(CLK_LOCAL_MEM_FENCE);                                       \
    }                                                                     \
    for (uint reach = 0x40000000u >> clz(items); reach > 0; reach /= 2) { \
      const uint at = 2 * reach * (item + 1) + reach - 1;                 \
      if (at < items) room[at] = combine(room[at - reach], room[at]);     \
      barrier(CLK_LOCAL_MEM_FENCE);                                       \
    }                                                                     \
    value = identity;                                                     \
    if (item > 0) value = WEFT_LOAD_NOW(T, room + item - 1);              \
    *total = WEFT_LOAD_NOW(T, room + items - 1);                          \
    barrier(CLK_LOCAL_MEM_FENCE);                                         \
    return value;                                                         \
  }

// The inclusive scan of each segment.
#define WEFT_DEFINE_SEGMENT_SCAN(name, T, combine)                                 \
  static inline T name(T value) {                                                  \
    const uint width = weft_segment_width();                                       \
    const uint lane = get_local_id(0) & (width - 1);                               \
    _Pragma("unroll") for (uint reach = 1; reach < WEFT_MAX_SEGMENT; reach *= 2) { \
      if (reach < width) {                                                         \
        T earlier;                                                                 \
        WEFT_SHUFFLE(T, earlier, weft_sub_group_shuffle_up, value, reach);         \
        if (lane >= reach) value = combine(earlier, value);                        \
      }                                                                            \
    }                                                                              \
    return value;                                                                  \
  }

// If the group has two levels, every sub-group scans the totals of all.
//
// Otherwise the segments are joined by Sklansky's network, four ways. Each round joins four runs of
// work-items, whose totals lie at their last entries. The fourth's is never read, so the joint
// total replaces it within the round.
#define WEFT_DEFINE_GROUP_SCAN(name, T, combine)                                            \
  WEFT_DEFINE_SEGMENT_SCAN(name##_in_warp, T, combine)                                      \
  static inline T name##_in_two_levels(T value, T identity, local T* room, T* total) {      \
    const uint width = weft_segment_width();                                                \
    const uint lane = get_local_id(0) % width;                                              \
    const uint part = get_local_id(0) / width;                                              \
    const uint parts = get_local_size(0) / width;                                           \
    value = name##_in_warp(value);                                                          \
    if (lane == width - 1) room[part] = value;                                              \
    barrier(CLK_LOCAL_MEM_FENCE);                                                           \
    const T through_part = name##_in_warp(room[min(lane, parts - 1)]);                      \
    barrier(CLK_LOCAL_MEM_FENCE);                                                           \
    T earlier_parts;                                                                        \
    WEFT_SHUFFLE(T, earlier_parts, weft_sub_group_shuffle, through_part, part - 1);         \
    WEFT_SHUFFLE(T, *total, weft_sub_group_shuffle, through_part, parts - 1);               \
    WEFT_SHUFFLE(T, value, weft_sub_group_shuffle_up, value, 1);                            \
    if (lane == 0) value = identity;                                                        \
    if (part > 0) value = combine(earlier_parts, value);                                    \
    return value;                                                                           \
  }                                                                                         \
  static inline T name(T value, T identity, local T* room, T* total) {                      \
    if (weft_is_two_levels()) return name##_in_two_levels(value, identity, room, total);    \
    const uint item = get_local_id(0);                                                      \
    const uint items = get_local_size(0);                                                   \
    const uint width = WEFT_HAS_SUB_GROUPS ? weft_segment_width() : 1;                      \
    T through = value, before = identity;                                                   \
    if (WEFT_HAS_SUB_GROUPS) {                                                              \
      through = name##_in_warp(value);                                                      \
      WEFT_SHUFFLE(T, before, weft_sub_group_shuffle_up, through, 1);                       \
      if ((item & (width - 1)) == 0) before = identity;                                     \
    }                                                                                       \
    room[item] = through;                                                                   \
    barrier(CLK_LOCAL_MEM_FENCE);                                                           \
    for (uint reach = width; reach < items; reach *= 4) {                                   \
      const uint place = item & (4 * reach - 1);                                            \
      for (uint runs = 3; runs > 0; --runs) {                                               \
        const uint last = item - place + runs * reach - 1;                                  \
        if (last < item) before = combine(room[last], before);                              \
      }                                                                                     \
      if (place == 4 * reach - 1 || item == items - 1) room[item] = combine(before, value); \
      barrier(CLK_LOCAL_MEM_FENCE);                                                         \
    }                                                                                       \
    *total = WEFT_LOAD_NOW(T, room + items - 1);                                            \
    barrier(CLK_LOCAL_MEM_FENCE);                                                           \
    return before;                                                                          \
  }
