// Needs sub-groups, with cl_khr_subgroup_ballot, cl_khr_subgroup_shuffle and cl_intel_subgroups.
#include "sub_group.h"

// Clang declares these only in a header that it does not read by default.
#ifdef __SPIR__
#define BUILT_IN __attribute__((overloadable, convergent))
BUILT_IN int intel_sub_group_shuffle(int, uint);
BUILT_IN int intel_sub_group_shuffle_xor(int, uint);
BUILT_IN int intel_sub_group_shuffle_down(int, int, uint);
BUILT_IN int intel_sub_group_shuffle_up(int, int, uint);
#endif

KERNEL void sub_group_functions(BUFFERS, local uint* cells) {
  BEGIN;
  int x = ANY(int, 0);
  uint lane = get_sub_group_local_id();
  PUT(uint, lane), PUT(uint, get_sub_group_id()), PUT(uint, get_sub_group_size());
  PUT(uint, get_num_sub_groups()), PUT(uint, get_max_sub_group_size());
  FOLD(uint, sub_group, add, (uint)x), FOLD(int, sub_group, min, x);
  FOLD(uint, sub_group, max, (uint)x);
  PUT(long, sub_group_reduce_max(ANY(long, 1))), PUT(ulong, sub_group_reduce_min(ANY(ulong, 1)));
  float whole = ANY(char, 4);
  PUT(float, sub_group_reduce_add(whole)), PUT(float, sub_group_reduce_min(whole));
  PUT(float, sub_group_scan_inclusive_max(whole)), PUT(int, sub_group_broadcast(x, 3));
  PUT(int, !sub_group_all(x != 1)), PUT(int, !sub_group_any(x == 1));
  cells[get_local_id(0)] = x;
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  PUT(uint, cells[get_local_id(0) ^ 1]);
}

KERNEL void sub_group_exchanges(BUFFERS) {
  BEGIN;
  int x = ANY(int, 0), y = ANY(int, 1);
  uint lane = ANY(uint, 2) % 8;
  PUT(int, sub_group_shuffle(x, lane)), PUT(float, sub_group_shuffle_xor(TAME(float, 0), 5));
  PUT(uint, sub_group_ballot(x < 0).x);
  PUT(int, intel_sub_group_shuffle(x, lane)), PUT(int, intel_sub_group_shuffle_xor(x, 3));
  PUT(int, intel_sub_group_shuffle_down(x, y, 2)), PUT(int, intel_sub_group_shuffle_up(x, y, 2));
}
