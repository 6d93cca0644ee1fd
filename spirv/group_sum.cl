// Each group of 64 work-items sums its part of `values` into one element of `sums`.
kernel __attribute__((reqd_work_group_size(64, 1, 1))) void group_sum(
    global const uint* restrict values, global uint* restrict sums, uint count) {
  local uint cells[64];
  const uint item = get_local_id(0);
  cells[item] = get_global_id(0) < count ? values[get_global_id(0)] : 0;
#pragma unroll 1
  for (uint span = 32; span > 0; span /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < span) cells[item] += cells[item + span];
  }
  if (item == 0) sums[get_group_id(0)] = cells[0];
}
