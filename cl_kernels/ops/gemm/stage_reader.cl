// Copies a job's k-tiles of one operand, whose rows or columns are aligned packs, into the stages
// of <weft/ops/common/matrix/stage.cl>.
#pragma once

#include <weft/ops/common/matrix/stage.cl>

#include "jobs.cl"

// The entries along k in a k-tile.
#define STEP_K (2 * TILE_K / WEFT_BYTES(OPERAND))

// A work-item's way through one operand.
typedef struct {
  const global uchar* next;
  ulong row_stride;  // In bytes.
  int rows_left;     // From `next` to the edges of the matrix, or of the job's split of k.
  int columns_left;
} Reader;

WEFT_INLINE Reader make_reader(KTile k_tile, const global Operand* matrix, ulong width_stride,
                               ulong k_stride, uint x, uint width, Job job) {
  const WeftCell pack = first_pack(k_tile);
  const uint row = pack.row + (k_tile.is_k_major ? x : job.first_k);
  const uint column = 2 * pack.column / WEFT_BYTES(OPERAND) + (k_tile.is_k_major ? job.first_k : x);
  const ulong row_stride = k_tile.is_k_major ? width_stride : k_stride;
  const Reader reader = {(const global uchar*)(matrix + row * row_stride + column),
                         row_stride * WEFT_BYTES(OPERAND),
                         (k_tile.is_k_major ? width : job.end_k) - row,
                         (k_tile.is_k_major ? job.end_k : width) - column};
  return reader;
}

// Of the work-item's pack in each row.
WEFT_INLINE uint bytes_left(const Reader* reader) {
  return clamp(reader->columns_left, 0, WEFT_PACK(OPERAND)) * WEFT_BYTES(OPERAND);
}

WEFT_INLINE void advance(KTile k_tile, Reader* reader) {
  if (k_tile.is_k_major) {
    reader->next += 2 * TILE_K;
    reader->columns_left -= STEP_K;
  } else {
    reader->next += STEP_K * reader->row_stride;
    reader->rows_left -= STEP_K;
  }
}

// Whatever lies past an edge becomes zeros.
WEFT_INLINE void start_k_tile(KTile k_tile, Reader* reader, uint4* held, uint copies,
                              local ushort* stage) {
  const uint bytes = bytes_left(reader);
  WEFT_EACH(copy, copies) {
    const int row = copy * row_spacing(k_tile);
    if (has_copy(k_tile, copy)) {
      weft_start_copy(held + copy, copy_target(k_tile, stage, copy),
                      reader->next + row * reader->row_stride, row < reader->rows_left ? bytes : 0);
    }
  }
  advance(k_tile, reader);
}
