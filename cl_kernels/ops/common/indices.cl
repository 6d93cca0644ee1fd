// For kernels that pick the rows of a table by indices of type INDEX, and the check that those are
// in range. The host's side is src/ops/common/movement/indexing.hpp.
#pragma once

#include <weft/ops/common/walk.cl>

#define WEFT_INDEXING_PARAMETERS(From, To)                                                   \
  global const From *restrict from, ulong from_offset, global const INDEX *restrict indices, \
      ulong indices_offset, global To *to, ulong to_offset, ulong index_stride, ulong table_rows

// A negative index becomes larger than any table, so one comparison finds all that are bad.
#define WEFT_INDEX_AT(place) ((ulong)indices[indices_offset + (place)])

// For kernels that walk over the indices alone, by their row-major positions.
#define WEFT_EACH_INDEX_PARAMETERS                                                         \
  WEFT_WALK_PARAMETERS, WeftSize count, global const INDEX *indices, ulong indices_offset, \
      ulong table_rows
#define WEFT_INDEX_NUMBER(position) WEFT_INDEX_AT(weft_block(position, 1, 1, WEFT_WALK).indices)

#define WEFT_CHECK_PARAMETERS WEFT_EACH_INDEX_PARAMETERS, uint shift, global uint *status

// Each work-item owns one index. Leaves the complement of the first bad position in status[0],
// shifted so that 32 bits hold it.
kernel void find_bad_index(WEFT_CHECK_PARAMETERS) {
  const WeftSize position = weft_unit_number(0, 1);
  if (position >= count) return;
  if (WEFT_INDEX_NUMBER(position) >= table_rows) atomic_max(status, ~(uint)(position >> shift));
}

// A single work-item goes on from there, and leaves the exact position and the index, each as its
// low and its high word, from status[2] on.
kernel void describe_bad_index(WEFT_CHECK_PARAMETERS) {
  for (ulong position = (ulong)~status[0] << shift; position < count; ++position) {
    const ulong index = WEFT_INDEX_NUMBER(position);
    if (index < table_rows) continue;
    vstore4((uint4)((uint)position, (uint)(position >> 32), (uint)index, (uint)(index >> 32)), 0,
            status + 2);
    return;
  }
}
