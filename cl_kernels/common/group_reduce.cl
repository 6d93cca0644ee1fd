// A reduction over a one-dimensional work-group, for any kernel:
//
//   #include <weft/common/group_reduce.cl>
//   WEFT_DEFINE_GROUP_REDUCE(group_max, float, fmax)
//   ...
//   local float room[256];
//   const float largest = group_max(mine, room);
//
// Every work-item must call it, and every one gets the result. `room` has an entry for each, and is
// free again on return. T may be a struct. `combine` need only be associative: it sees the values
// in the order of the work-items, and in the same way each time.
//
// It shuffles within the sub-groups of sub_group.cl. With WEFT_USE_PTX defined those are NVIDIA's
// warps. The group must then be whole warps, and `room` needs an entry for each warp only.
#pragma once

#include <weft/common/sub_group.cl>
#include <weft/common/work_group.cl>

// If the group has two levels, every sub-group reduces the results of all.
#define WEFT_DEFINE_GROUP_REDUCE(name, T, combine)                                          \
  WEFT_DEFINE_TEAM_REDUCE(name##_in_team, T, combine)                                       \
  static inline T name(T value, local T* room) {                                            \
    const uint item = get_local_id(0);                                                      \
    if (!weft_is_two_levels()) return name##_in_team(value, room, item, get_local_size(0)); \
    const uint width = weft_segment_width();                                                \
    const uint lane = item % width;                                                         \
    const uint parts = get_local_size(0) / width;                                           \
    value = name##_in_team_segment(value, lane, width, width);                              \
    WEFT_SHUFFLE(T, value, weft_sub_group_shuffle, value, 0);                               \
    if (parts == 1) return value;                                                           \
    if (lane == 0) room[item / width] = value;                                              \
    barrier(CLK_LOCAL_MEM_FENCE);                                                           \
    value = room[min(lane, parts - 1)];                                                     \
    barrier(CLK_LOCAL_MEM_FENCE);                                                           \
    value = name##_in_team_segment(value, lane, width, parts);                              \
    WEFT_SHUFFLE(T, value, weft_sub_group_shuffle, value, 0);                               \
    return value;                                                                           \
  }

// Gives the first of a segment's `width` lanes the reduction of its first `count`.
#define WEFT_DEFINE_SEGMENT_REDUCE(name, T, combine)                               \
  static inline T name(T value, uint lane, uint width, uint count) {               \
    _Pragma("unroll") for (uint reach = 1; reach < WEFT_MAX_SEGMENT; reach *= 2) { \
      if (reach < width) {                                                         \
        T later;                                                                   \
        WEFT_SHUFFLE(T, later, weft_sub_group_shuffle_down, value, reach);         \
        if (count == width || lane + reach < count) value = combine(value, later); \
      }                                                                            \
    }                                                                              \
    return value;                                                                  \
  }

// The widest segments that none of the teams begins within.
static inline uint weft_team_segment_width(uint members) {
  return WEFT_LOWEST_BIT(weft_segment_width() | (members < get_local_size(0) ? members : 0));
}

// The same for a group that is cut into teams of `members` consecutive work-items, each with a
// result of its own: `name(value, room, member, members)`, where `member` counts from 0 in each
// team. `room` always has an entry for each work-item.
//
// Segments are reduced by shuffles, and their results in local memory. There one work-item combines
// four values a round, which halves the barriers of a binary tree. It works on a copy of its value,
// since one driver passes structs by reference.
#define WEFT_DEFINE_TEAM_REDUCE(name, T, combine)                                        \
  WEFT_DEFINE_SEGMENT_REDUCE(name##_segment, T, combine)                                 \
  static inline T name(const T own, local T* room, uint member, uint members) {          \
    T value = own;                                                                       \
    const uint width = WEFT_HAS_SUB_GROUPS ? weft_team_segment_width(members) : 1;       \
    if (WEFT_HAS_SUB_GROUPS) {                                                           \
      const uint lane = member & (width - 1);                                            \
      value = name##_segment(value, lane, width, min(width, members - (member - lane))); \
      if (members <= width) {                                                            \
        WEFT_SHUFFLE(T, value, weft_sub_group_shuffle_up, value, lane);                  \
        return value;                                                                    \
      }                                                                                  \
    }                                                                                    \
    room += get_local_id(0) - member;                                                    \
    room[member] = value;                                                                \
    barrier(CLK_LOCAL_MEM_FENCE);                                                        \
    for (uint reach = width; reach < members; reach *= 4) {                              \
      if ((member & (4 * reach - 1)) == 0) {                                             \
        for (uint next = 1; next < 4; ++next) {                                          \
          const uint other = member + next * reach;                                      \
          if (other < members) value = combine(value, room[other]);                      \
        }                                                                                \
        room[member] = value;                                                            \
      }                                                                                  \
      barrier(CLK_LOCAL_MEM_FENCE);                                                      \
    }                                                                                    \
    value = WEFT_LOAD_NOW(T, room);                                                      \
    barrier(CLK_LOCAL_MEM_FENCE);                                                        \
    return value;                                                                        \
  }
