// A scatter-add for CPUs, without atomics. Each work-item owns `rows_each` rows of the target. It
// goes through all the updates in order, a plane at a time, and takes those that are its own.
#include <weft/common/types.cl>
#include <weft/common/work_group.cl>
#include <weft/ops/common/indices.cl>

#define Number WEFT_VALUE(TYPE)
#define Update WEFT_VALUE(UPDATE_TYPE)
#define CONVERTED WEFT_JOIN(convert_, WEFT_JOIN(Number, 16))

static inline void add_stretch(global Number* sums, global const Update* terms, ulong count) {
  ulong i = 0;
  for (; i + 16 <= count; i += 16)
    vstore16(vload16(0, sums + i) + CONVERTED(vload16(0, terms + i)), 0, sums + i);
  for (; i < count; ++i) sums[i] += terms[i];
}

kernel void scatter_to_own_rows(WEFT_WALK_PARAMETERS, ulong planes, ulong rows_each,
                                WEFT_INDEXING_PARAMETERS(Update, Number)) {
  WEFT_ONE_WIDE();
  const ulong first = get_global_id(0) * rows_each;
  const ulong owned = min(rows_each, table_rows - first);
  const bool has_packed_rows =
      to_strides.s0 == 1 && from_strides.s0 == 1 && indices_strides.s0 == 0;
  for (ulong number = 0; number < planes; ++number) {
    const WeftBlock plane = weft_block(number, sizes.s0, sizes.s1, WEFT_WALK);
    for (ulong row = 0; row < plane.rows; ++row) {
      global const Update* terms = from + from_offset + plane.from + row * from_strides.s1;
      const ulong start = to_offset + plane.to + row * to_strides.s1;
      const ulong position = plane.indices + row * indices_strides.s1;
      if (has_packed_rows) {
        const ulong index = WEFT_INDEX_AT(position);
        if (index - first < owned)
          add_stretch(to + start + index * index_stride, terms, plane.columns);
        continue;
      }
      for (ulong column = 0; column < plane.columns; ++column) {
        const ulong index = WEFT_INDEX_AT(position + column * indices_strides.s0);
        if (index - first < owned) {
          to[start + index * index_stride + column * to_strides.s0] +=
              terms[column * from_strides.s0];
        }
      }
    }
  }
}
