// GEMM's operands as Hopper's copy engine sees them. Each map has a third dimension of planes,
// spaced so that every matrix of the batch starts at one.
#pragma once

#include <weft/ptx/tensor_copy.cl>

#include "product.cl"

// Whatever lies in local memory has rows of 128 bytes, and a panel has 64 of them.
#define ROW_BYTES 128
#define ROW (ROW_BYTES / WEFT_BYTES(OPERAND))
#define PANEL_BYTES (64 * ROW_BYTES)

// The plane of one matrix of a kernel's parameter.
#define PLANE_OF(name, batch) \
  ((uint)(batch_offset(sizes, name##_strides, batch) / name##_plane_stride))

// A batch of row-major matrices.
typedef struct {
  const global void* first;
  uint rows, columns, planes;
  ulong row_stride, plane_stride;
  uint box_rows;
  uint bytes;  // Of an entry.
  bool is_tf32;
} Array;

WEFT_INLINE void make_map(global uchar* map, uint draft, Array array) {
  const PtxTensor tensor = {
      .first = array.first,
      .element_bytes = array.bytes,
      .rank = 3,
      .sizes = {array.columns, array.rows, array.planes},
      .strides = {0, max(array.bytes * array.row_stride, 16ul), array.bytes * array.plane_stride},
      .box = {ROW_BYTES / array.bytes, array.box_rows, 1},
      .swizzle_bytes = ROW_BYTES,
      .is_tf32 = array.is_tf32};
  ptx_make_map(map, draft, &tensor);
}

// For an operand that is `width` x k. A K-major tile is one box, and any other a box for each
// panel.
WEFT_INLINE Array operand_array(bool is_k_major, const global Operand* first, uint width, uint k,
                                ulong width_stride, ulong k_stride, uint planes, ulong plane_stride,
                                uint tile_width) {
  const Array k_major = {first,      width,         k,
                         planes,     width_stride,  plane_stride,
                         tile_width, sizeof *first, sizeof *first == 4};
  const Array other = {
      first, k, width, planes, k_stride, plane_stride, ROW, sizeof *first, sizeof *first == 4};
  return is_k_major ? k_major : other;
}
