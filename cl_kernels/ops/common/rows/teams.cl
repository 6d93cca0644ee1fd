// A team is the work-items that share a piece of a row, or a set's summaries. A group has one or
// more, and then both their size and their number are powers of two. Their items are neighbours,
// unless it is the rows that are neighbours in memory: then the teams interleave.
//
// With ON_CPU, a team and a group are one item.
#pragma once

#include <weft/common/group_reduce.cl>
#include <weft/ops/common/rows/operands.cl>

typedef struct {
  uint member, size;
  // The group's item that is its first, and the distance to its next.
  uint first, step;
  // Among all teams of the launch.
  ulong number;
} Team;

static inline Team find_team(uint size, uint interleaved, ulong group) {
  const uint item = get_local_id(0);
  const uint member_bits = 32 - clz(size - 1);
  const uint teams = max((uint)get_local_size(0) >> member_bits, 1u);
  const uint own = interleaved ? item & (teams - 1) : item >> member_bits;
  const uint first = interleaved ? own : own * size;
  const Team team = {interleaved ? item >> (31 - clz(teams)) : item - first, size, first,
                     interleaved ? teams : 1, group * teams + own};
  return team;
}

// A tree in local memory, in which an item combines eight values a round.
#define DEFINE_REDUCE_IN_MEMORY(name, T, combine)                                                 \
  static inline T name(T value, Team team, local Value* room) {                                   \
    local T* slots = (local T*)room + team.first;                                                 \
    slots[team.member * team.step] = value;                                                       \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                 \
    uint left = team.size;                                                                        \
    while (left > 8) {                                                                            \
      const uint kept = (left + 7) / 8;                                                           \
      if (team.member < kept) {                                                                   \
        for (uint other = team.member + kept; other < left; other += kept)                        \
          value = combine(value, slots[other * team.step]);                                       \
        slots[team.member * team.step] = value;                                                   \
      }                                                                                           \
      left = kept;                                                                                \
      barrier(CLK_LOCAL_MEM_FENCE);                                                               \
    }                                                                                             \
    value = slots[0];                                                                             \
    for (uint other = 1; other < left; ++other) value = combine(value, slots[other * team.step]); \
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                                          \
    return value;                                                                                 \
  }

// Defines `T name(T value, Team team, local Value* room)`, which the whole group must call.
// `room` has two values for each item.
// After it an item may overwrite the part of x that others made their values of.
#if ON_CPU
#define DEFINE_TEAM_REDUCE(name, T, combine)                    \
  static inline T name(T value, Team team, local Value* room) { \
    return value;                                               \
  }
#elif defined(WEFT_USE_PTX)
// Neighbours beyond a warp are a whole group. In a butterfly all lanes get the same bits, since the
// operators here are commutative.
#define DEFINE_TEAM_REDUCE(name, T, combine)                                                      \
  WEFT_DEFINE_GROUP_REDUCE(name##_of_group, T, combine)                                           \
  DEFINE_REDUCE_IN_MEMORY(name##_of_interleaved, T, combine)                                      \
  static inline T name(T value, Team team, local Value* room) {                                   \
    local T* slots = (local T*)room;                                                              \
    if (team.step > 1) return name##_of_interleaved(value, team, room);                           \
    if (team.size > 8 * PTX_WARP) return name##_of_group(value, slots);                           \
    _Pragma("unroll") for (uint reach = 1; reach < PTX_WARP; reach *= 2) {                        \
      if (reach >= team.size) return value;                                                       \
      T other;                                                                                    \
      WEFT_SHUFFLE(T, other, ptx_shuffle_xor, value, reach);                                      \
      value = combine(value, other);                                                              \
    }                                                                                             \
    if (team.size == PTX_WARP) return value;                                                      \
    if (team.member % PTX_WARP == 0) slots[team.member / PTX_WARP] = value;                       \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                 \
    value = slots[0];                                                                             \
    for (uint warp = 1; warp < team.size / PTX_WARP; ++warp) value = combine(value, slots[warp]); \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                 \
    return value;                                                                                 \
  }
#else
#define DEFINE_TEAM_REDUCE DEFINE_REDUCE_IN_MEMORY
#endif
