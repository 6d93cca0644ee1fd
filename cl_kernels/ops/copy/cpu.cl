// Copies for CPUs. Each work-item owns a few blocks of `width` columns by `height` rows.
#include <weft/common/cache_lines.cl>
#include <weft/common/work_group.cl>
#include <weft/ops/common/walk.cl>

#define SIDE 16
typedef WEFT_JOIN(UNIT, SIDE) Vector;

// Unit by unit, with the longer side in the inner loop. The pairs are for (columns, rows).
WEFT_INLINE void copy_singly(global UNIT* to, ulong2 to_steps, global const UNIT* from,
                             ulong2 from_steps, ulong2 extent) {
  if (extent.x < min(extent.y, (ulong)SIDE)) {
    extent = extent.yx;
    to_steps = to_steps.yx;
    from_steps = from_steps.yx;
  }
  for (ulong y = 0; y < extent.y; ++y) {
    for (ulong x = 0; x < extent.x; ++x)
      to[x * to_steps.x + y * to_steps.y] = from[x * from_steps.x + y * from_steps.y];
  }
}

// A square of SIDE units, turned in registers: four rounds of dealing even and odd components
// apart.
WEFT_INLINE void transpose_square(global UNIT* to, ulong to_stride, global const UNIT* from,
                                  ulong from_stride, bool streams) {
  Vector lines[SIDE], dealt[SIDE];
#pragma unroll
  for (int i = 0; i < SIDE; ++i) lines[i] = vload16(0, from + i * from_stride);
#pragma unroll
  for (int round = 0; round < 4; ++round) {
#pragma unroll
    for (int i = 0; i < SIDE / 2; ++i) {
      dealt[i] = (Vector)(lines[2 * i].even, lines[2 * i + 1].even);
      dealt[i + SIDE / 2] = (Vector)(lines[2 * i].odd, lines[2 * i + 1].odd);
    }
#pragma unroll
    for (int i = 0; i < SIDE; ++i) lines[i] = dealt[i];
  }
  if (streams) {
#pragma unroll
    for (int i = 0; i < SIDE; ++i) WEFT_STREAM(lines[i], (global Vector*)(to + i * to_stride));
  } else {
#pragma unroll
    for (int i = 0; i < SIDE; ++i) vstore16(lines[i], 0, to + i * to_stride);
  }
}

// For a `to` with packed rows and a `from` with packed columns.
WEFT_INLINE void transpose_block(global UNIT* to, ulong to_stride, global const UNIT* from,
                                 ulong from_stride, ulong2 extent, bool streams) {
  streams = streams && sizeof(Vector) >= WEFT_LINE_BYTES &&
            ((size_t)to | to_stride * sizeof(UNIT)) % sizeof(Vector) == 0;
  const ulong2 whole = extent / SIDE * SIDE;
  for (ulong y = 0; y < whole.y; y += SIDE) {
    for (ulong x = 0; x < whole.x; x += SIDE) {
      transpose_square(to + y * to_stride + x, to_stride, from + x * from_stride + y, from_stride,
                       streams);
    }
  }
  const ulong2 to_steps = (ulong2)(1, to_stride), from_steps = (ulong2)(from_stride, 1);
  copy_singly(to + whole.x, to_steps, from + whole.x * from_stride, from_steps,
              (ulong2)(extent.x - whole.x, whole.y));
  copy_singly(to + whole.y * to_stride, to_steps, from + whole.y, from_steps,
              (ulong2)(extent.x, extent.y - whole.y));
}

kernel void copy_blocks(WEFT_WALK_PARAMETERS, WEFT_SHARE_PARAMETERS, uint streams,
                        global const UNIT* from, ulong from_offset, global UNIT* to,
                        ulong to_offset) {
  WEFT_ONE_WIDE();
  WEFT_FOR_SHARE(number) {
    const WeftBlock block = weft_block(number, width, height, WEFT_WALK);
    global UNIT* target = to + to_offset + block.to;
    global const UNIT* source = from + from_offset + block.from;
    const ulong2 extent = (ulong2)(block.columns, block.rows);
    if (to_strides.s0 == 1 && from_strides.s0 == 1) {
      for (ulong row = 0; row < block.rows; ++row) {
        weft_copy_stretch(target + row * to_strides.s1, source + row * from_strides.s1,
                          block.columns, streams);
      }
    } else if (to_strides.s0 == 1 && from_strides.s1 == 1) {
      transpose_block(target, to_strides.s1, source, from_strides.s0, extent, streams);
    } else {
      copy_singly(target, to_strides.s01, source, from_strides.s01, extent);
    }
  }
}
