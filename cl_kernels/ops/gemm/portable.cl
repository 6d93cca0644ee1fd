// C = alpha * A * B + beta * C on any GPU, in OpenCL C 1.2.
//
// A group computes one tile of C (tile.cl) from slabs of A and B in local memory (slab.cl). While
// it multiplies one slab, the next is on its way from global memory to registers. Local memory
// holds STAGES (two) stages, used in turn, so one barrier for each slab is enough.

#include "slab.cl"

// Reads the work-item's share of the next slab, which has `depth` lines.
INLINE void fetch(Reader* reader, float4 held[MAX_PIECES], uint depth) {
#pragma unroll
  for (uint piece = 0; piece < MAX_PIECES; ++piece) {
    if (piece < reader->pieces) {
      const global float* from = piece_source(reader, piece);
      if (!has_piece(reader, piece, depth)) {
        held[piece] = 0;
      } else if (reader->vectors) {
        held[piece] = *(const global float4*)from;
      } else {
        held[piece] = *from;
      }
    }
  }
  next_slab(reader, depth);
}

INLINE void deposit(const Reader* reader, const float4 held[MAX_PIECES], local float* slab) {
#pragma unroll
  for (uint piece = 0; piece < MAX_PIECES; ++piece) {
    if (piece < reader->pieces) {
      local float* to = piece_target(reader, piece, slab);
      if (reader->vectors) {
        *(local float4*)to = held[piece];
      } else {
        *to = held[piece].s0;
      }
    }
  }
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void gemm_portable(
    uint m, uint n, uint k, uint part_k, float alpha, float beta, const global float* restrict a,
    ulong a_offset, ulong a_row_stride, ulong a_column_stride, const global float* restrict b,
    ulong b_offset, ulong b_row_stride, ulong b_column_stride, global float* c, ulong c_offset,
    ulong c_row_stride, ulong c_column_stride) {
  local float stages[STAGES * STAGE_SIZE] __attribute__((aligned(16)));

  const Corner tile = tile_corner(n);
  const Corner item = item_corner();
  const Stretch stretch = group_stretch(k, part_k);
  a += a_offset + stretch.first_line * a_column_stride;
  b += b_offset + stretch.first_line * b_row_stride;
  c += c_offset + stretch.part * c_row_stride * m;
  Reader a_reader = make_reader(A_READ, TILE_M, tile.row, m, a, a_row_stride, a_column_stride);
  Reader b_reader = make_reader(B_READ, TILE_N, tile.column, n, b, b_column_stride, b_row_stride);

  float4 a_held[MAX_PIECES], b_held[MAX_PIECES];
  fetch(&a_reader, a_held, stretch.first_depth);
  fetch(&b_reader, b_held, stretch.first_depth);

  float sums[ITEM_M][ITEM_N] = {{0}};
  for (int left = stretch.later_slabs; left >= 0; --left) {
    local float* a_slab = stages + (uint)left % STAGES * STAGE_SIZE;
    local float* b_slab = a_slab + A_SLAB_SIZE;
    deposit(&a_reader, a_held, a_slab);
    deposit(&b_reader, b_held, b_slab);
    barrier(CLK_LOCAL_MEM_FENCE);

    if (left > 0) {
      fetch(&a_reader, a_held, TILE_K);
      fetch(&b_reader, b_held, TILE_K);
    }
#pragma unroll
    for (uint line = 0; line < TILE_K; ++line) {
      Factors factors;
      load_factors(&factors, a_slab + line * A_PITCH + item.row,
                   b_slab + line * B_PITCH + item.column);
      accumulate(sums, &factors);
    }
  }
  store_sums(sums, tile, item, m, n, alpha, beta, c, c_row_stride, c_column_stride);
}
