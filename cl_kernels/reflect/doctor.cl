// The doctor's test kernels. Each must leave 3 * i + 1 in element i, and is given `three` = 3.
// There are 64 work-items, and after their elements a pair for each to work in.

kernel void plain(global uint* out, uint three) {
  out[get_global_id(0)] = three * get_global_id(0) + 1;
}

// In groups of 32. Wrong if the compiler merges the accesses to a pair out of their order.
kernel void keeps_order(global uint* out, uint three) {
  const size_t i = get_global_id(0);
  global uint* pair = out + 64 + 2 * i;
  global uint* same = pair + (three - 3);
  pair[1] = pair[0] + three * i;
  const uint seen = same[1] - pair[0];
  same[1] = 1;
  pair[0] = 0;
  out[i] = seen + same[1];
}

// In groups of 2. Wrong if the compiler loads `kept` again after the barriers.
kernel void keeps_value(global uint* out, uint three) {
  local uint pair[2];
  const uint item = get_local_id(0);
  pair[item] = three * (get_global_id(0) ^ 1) + 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint kept = pair[1 - item];
  barrier(CLK_LOCAL_MEM_FENCE);
  pair[item] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = kept + pair[item];
}

// In groups of 1. Wrong if the compiler runs a part for a second work-item that is not there.
kernel void runs_once(global uint* out, uint three) {
  global uint* own = out + get_group_id(0);
  *own = 1;
  for (uint round = 0; round < get_group_id(0); ++round) {
    uint sum = 0;
    for (uint i = 0; i < three; ++i) sum += min(own[i / 4], 1u);
    if (sum != 0) atomic_add(own, sum);
  }
}
