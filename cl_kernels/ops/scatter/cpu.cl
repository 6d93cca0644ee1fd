// A scatter for CPUs. Each work-item owns a few blocks of the updates. A bad index is passed over.
#include <weft/common/cache_lines.cl>
#include <weft/common/work_group.cl>
#include <weft/ops/common/indices.cl>

kernel void scatter_blocks(WEFT_WALK_PARAMETERS, WEFT_SHARE_PARAMETERS,
                           WEFT_INDEXING_PARAMETERS(UNIT, UNIT)) {
  WEFT_ONE_WIDE();
  const bool has_packed_rows =
      to_strides.s0 == 1 && from_strides.s0 == 1 && indices_strides.s0 == 0;
  WEFT_FOR_SHARE(number) {
    const WeftBlock block = weft_block(number, width, height, WEFT_WALK);
    for (ulong row = 0; row < block.rows; ++row) {
      global const UNIT* source = from + from_offset + block.from + row * from_strides.s1;
      const ulong target = to_offset + block.to + row * to_strides.s1;
      const ulong position = block.indices + row * indices_strides.s1;
      if (has_packed_rows) {
        const ulong index = WEFT_INDEX_AT(position);
        if (index < table_rows)
          weft_copy_stretch(to + target + index * index_stride, source, block.columns, false);
        continue;
      }
      for (ulong column = 0; column < block.columns; ++column) {
        const ulong index = WEFT_INDEX_AT(position + column * indices_strides.s0);
        if (index < table_rows)
          to[target + index * index_stride + column * to_strides.s0] =
              source[column * from_strides.s0];
      }
    }
  }
}
