// Finds the first fault of a CSR matrix. Its places are numbered through the offsets and then the
// indices. Each group owns an equal stretch of both, and writes its first faulty place, or
// ULONG_MAX.
#include <weft/common/group_reduce.cl>
#include <weft/ops/common/csr.cl>

WEFT_DEFINE_GROUP_REDUCE(group_min, ulong, min)

// Where the stretch of this number starts.
static inline ulong boundary(ulong count, ulong stretch) {
  return min(count, WEFT_CEIL_DIV(count, get_num_groups(0)) * stretch);
}

kernel void check_csr(CSR_PARAMETERS, ulong last_offset, ulong columns, global ulong* faults,
                      ulong faults_start, local ulong* room) {
  offsets += offsets_start;
  const ulong group = get_group_id(0);
  ulong fault = ULONG_MAX;

  const ulong end_row = boundary(rows + 1, group + 1);
  for (ulong i = boundary(rows + 1, group) + get_local_id(0); i < end_row; i += get_local_size(0)) {
    if (i == 0 ? offsets[i] != 0 : offsets[i] < offsets[i - 1] || offsets[i] > last_offset)
      fault = min(fault, i);
  }
  const ulong used = min((ulong)offsets[rows], entries);
  const ulong end = boundary(used, group + 1);
  for (ulong i = boundary(used, group) + get_local_id(0); i < end; i += get_local_size(0)) {
    if (indices[indices_start + i] >= columns) fault = min(fault, rows + 1 + i);
  }
  fault = group_min(fault, room);
  if (get_local_id(0) == 0) faults[faults_start + group] = fault;
}
