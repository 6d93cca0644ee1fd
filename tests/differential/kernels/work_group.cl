// Needs the collective functions of OpenCL C 2.0. Floats are whole, so that any order sums alike.
#include "harness.h"

#define FOLD(type, op, x)                                                             \
  PUT(type, work_group_reduce_##op(x)), PUT(type, work_group_scan_inclusive_##op(x)), \
      PUT(type, work_group_scan_exclusive_##op(x))

kernel void work_group_functions(BUFFERS) {
  BEGIN;
  int x = ANY(int, 0);
  FOLD(uint, add, (uint)x), FOLD(int, min, x), FOLD(uint, max, (uint)x);
  PUT(long, work_group_reduce_max(ANY(long, 1))), PUT(ulong, work_group_reduce_min(ANY(ulong, 1)));
  float whole = ANY(char, 4);
  PUT(float, work_group_reduce_add(whole)), PUT(float, work_group_reduce_min(whole));
  PUT(float, work_group_scan_inclusive_max(whole));
  PUT(int, !work_group_all(x != 1)), PUT(int, !work_group_any(x == 1));
  PUT(int, work_group_broadcast(x, 3)), PUT(int, work_group_broadcast(x, 5, 0));
  PUT(float, work_group_broadcast(whole, 7, 0, 0));
}
