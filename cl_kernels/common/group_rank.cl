// A stable ranking of 8-bit digits over a one-dimensional work-group, for any kernel: the step that
// radix sorts and multi-way splits are made of.
//
//   #include <weft/common/group_rank.cl>
//   WEFT_DEFINE_GROUP_RANK(rank, 256, 4)  // 256 work-items, with 4 digits each
//   ...
//   local uint room[WEFT_RANK_ROOM(256)], starts[WEFT_RANK_DIGITS + 1];
//   uint entries[4];
//   for (uint k = 0; k < 4; ++k) entries[k] = keys[rank_position(k)] & 255;
//   rank(entries, room, starts);
//
// The group holds a list of digits, and a work-item's entry k is number `rank_position(k)` of it.
// `rank` turns each entry into its place in the list once that is stably sorted, and sets
// `starts[d]` to the number of digits below d. Every work-item must call it, and `room` is free
// again on return. The group's size is below 16 or a multiple of 16, and the list has fewer than
// 65536 digits.
//
// The list is cut into a stretch for each team of neighbouring work-items. A team counts its
// stretch in rounds of one digit a member, in counters of its own, and so learns how many equal
// digits precede each one. A scan over all counters, by digit and then by team, gives the rest.
//
// Teams that lie within the sub-groups of sub_group.cl keep in step without the group's barrier.
// With WEFT_USE_PTX defined those are NVIDIA's warps, and the group must be whole warps.
#pragma once

#include <weft/common/arithmetic.cl>
#include <weft/common/group_scan.cl>
#include <weft/common/inline.cl>
#include <weft/common/sub_group.cl>
#include <weft/common/work_group.cl>

#define WEFT_RANK_DIGITS 256

// A GPU keeps a work-item's entries in registers only if the loops over them are unrolled. A CPU's
// compiler would gain nothing by that, and take seconds over the barriers.
#if defined(__x86_64__) || defined(__aarch64__)
#define WEFT_RANK_FOR(i, count) _Pragma("unroll 1") for (uint i = 0; i < (count); ++i)
#else
#define WEFT_RANK_FOR(i, count) _Pragma("unroll") for (uint i = 0; i < (count); ++i)
#endif

#define WEFT_RANK_TEAM(items) ((items) < 16 ? (items) : 16)

WEFT_INLINE void weft_rank_sync_team(void) {
  if (weft_sub_group_width() % 16 == 0) {
    weft_sub_group_barrier();
  } else {
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

// One round, which gives the number of equal digits that the team met before this one. A counter's
// lower half counts. To its upper half each member adds a bit of its own, so the growth there in
// one round shows which members hold the digit, in whatever order they came.
static inline uint weft_rank_in_team(local uint* counter, uint member) {
  const uint before = WEFT_LOAD_NOW(uint, counter);
  weft_rank_sync_team();
  atomic_add(counter, (0x10000u << member) + 1);
  weft_rank_sync_team();
  const uint earlier_members = (0x10000u << member) - 0x10000u;
  return (before & 0xffff) + popcount((*counter - before) & earlier_members);
}

// The spare word puts the teams' counters of one digit in different banks.
#define WEFT_RANK_PITCH (WEFT_RANK_DIGITS + 1)
#define WEFT_RANK_COUNTERS(items) ((items) / WEFT_RANK_TEAM(items) * WEFT_RANK_PITCH)
#define WEFT_RANK_ROOM(items) (WEFT_RANK_COUNTERS(items) + (items))

#define WEFT_RANK_ADD(a, b) ((a) + (b))
WEFT_DEFINE_GROUP_SCAN(weft_rank_scan, uint, WEFT_RANK_ADD)

// Turns each count into the place of the first digit that it counted. Each work-item owns some
// neighbouring digits, in all teams.
WEFT_INLINE void weft_rank_place_counters(local uint* room, local uint* starts, uint items) {
  const uint share = WEFT_CEIL_DIV(WEFT_RANK_DIGITS, items);
  const uint first = get_local_id(0) * share;
  const uint teams = items / WEFT_RANK_TEAM(items);
  uint count = 0;
  for (uint i = 0; i < share && first + i < WEFT_RANK_DIGITS; ++i) {
    WEFT_RANK_FOR(team, teams) count += room[team * WEFT_RANK_PITCH + first + i];
  }
  uint total;
  uint place = weft_rank_scan(count & 0xffff, 0, room + WEFT_RANK_COUNTERS(items), &total);
  for (uint i = 0; i < share && first + i < WEFT_RANK_DIGITS; ++i) {
    starts[first + i] = place;
    WEFT_RANK_FOR(team, teams) {
      local uint* counter = room + team * WEFT_RANK_PITCH + first + i;
      const uint counted = *counter & 0xffff;
      *counter = place;
      place += counted;
    }
  }
  if (first == 0) starts[WEFT_RANK_DIGITS] = total;
}

// Between the two loops an entry holds both its digit and its rank in the team, to save registers.
#define WEFT_DEFINE_GROUP_RANK(name, items, each)                                               \
  static inline uint name##_position(uint k) {                                                  \
    const uint item = get_local_id(0);                                                          \
    const uint member = item % WEFT_RANK_TEAM(items);                                           \
    return (item - member) * (each) + k * WEFT_RANK_TEAM(items) + member;                       \
  }                                                                                             \
  WEFT_INLINE void name(uint* entries, local uint* room, local uint* starts) {                  \
    const uint item = get_local_id(0);                                                          \
    const uint member = item % WEFT_RANK_TEAM(items);                                           \
    local uint* counters = room + item / WEFT_RANK_TEAM(items) * WEFT_RANK_PITCH;               \
    WEFT_RANK_FOR(i, WEFT_CEIL_DIV(WEFT_RANK_COUNTERS(items), items))                           \
    room[i * (items) + item] = 0;                                                               \
    barrier(CLK_LOCAL_MEM_FENCE);                                                               \
    WEFT_RANK_FOR(k, each) entries[k] += weft_rank_in_team(counters + entries[k], member) << 8; \
    barrier(CLK_LOCAL_MEM_FENCE);                                                               \
    weft_rank_place_counters(room, starts, items);                                              \
    barrier(CLK_LOCAL_MEM_FENCE);                                                               \
    WEFT_RANK_FOR(k, each) entries[k] = counters[entries[k] & 255] + (entries[k] >> 8);         \
    barrier(CLK_LOCAL_MEM_FENCE);                                                               \
  }
