// Needs the extensions for non-uniform votes and arithmetic, ballots and relative shuffles.
#include "sub_group.h"

#define REDUCE(type, op, x) PUT(type, sub_group_non_uniform_reduce_##op(x))

KERNEL void non_uniform_functions(BUFFERS) {
  BEGIN;
  int x = ANY(int, 0);
  uint lane = get_sub_group_local_id();
  int above = sub_group_shuffle_down(x, 2), below = sub_group_shuffle_up(x, 3);
  PUT(int, lane < 6 ? above : 0), PUT(int, lane >= 3 ? below : 0);
  PUT(int, sub_group_non_uniform_broadcast(x, 4));
  if (ANY(uint, 1) % 4 == 0) return;
  PUT(int, !sub_group_elect()), PUT(int, sub_group_broadcast_first(x));
  PUT(int, !sub_group_non_uniform_all(x != 1)), PUT(int, !sub_group_non_uniform_any(x == 1));
  PUT(int, !sub_group_non_uniform_all_equal(x | 0x7fffffff));
  FOLD(uint, sub_group_non_uniform, add, (uint)x), FOLD(int, sub_group_non_uniform, min, x);
  REDUCE(uint, mul, (uint)x | 1), REDUCE(int, max, x), REDUCE(uint, min, (uint)x);
  REDUCE(uint, max, (uint)x), REDUCE(int, and, x), REDUCE(int, or, x), REDUCE(int, xor, x);
  float small = x % 4;
  REDUCE(float, add, small), REDUCE(float, mul, small);
  REDUCE(float, min, small), REDUCE(float, max, small);
}
