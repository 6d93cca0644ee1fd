// How quantised weights become the A of a matrix unit. Each warp copies the blocks of its own
// WARP_M rows to local memory as they are, 256 of k at a time, and each lane dequantises its
// fragments straight from there.
//
// Copies move aligned packs of 16 bytes. Unless WEIGHTS_ARE_ALIGNED, which means that every row's
// k-tiles are whole ones, a row keeps the distance from its first pack to its first block.
#pragma once

#define WEIGHTS_SPACE local

#include <weft/common/matrix/copies.cl>
#include <weft/ops/common/quantized/pairs.cl>

#define TILE_K 256  // Whole blocks of any format.
#define K_TILE_BYTES (TILE_K / BLOCK_WEIGHTS * BLOCK_BYTES)
#define ROW_PACKS (WEIGHTS_ARE_ALIGNED ? K_TILE_BYTES / 16 : WEFT_CEIL_DIV(K_TILE_BYTES + 14, 16))
// An odd number of packs spreads eight rows over all the memory banks.
#define ROW_PITCH_BYTES (16 * (ROW_PACKS | 1))
#define WARP_WEIGHT_BYTES (WARP_M * ROW_PITCH_BYTES)

// How many rows of the matrix are left out after a warp's first eight.
#ifndef ROW_GAP
#define ROW_GAP 0
#endif

// A warp's rows, over one split of k. All counts bytes.
typedef struct {
  const global uchar* origin;  // The first pack.
  uint skew, row_stride, last_row, length;
} WeightRows;

// Past the edge of the matrix its last row is used again.
WEFT_INLINE WeightRows weight_rows(const global uchar* matrix, uint row_stride, uint top, uint m,
                                   uint first_k, uint end_k) {
  top = min(top, m - 1);
  const global uchar* first =
      matrix + (ulong)top * row_stride + first_k / BLOCK_WEIGHTS * BLOCK_BYTES;
  const uint skew = WEIGHTS_ARE_ALIGNED ? 0 : (size_t)first % 16;
  const WeightRows rows = {first - skew, skew, row_stride, m - 1 - top,
                           (end_k - first_k) / BLOCK_WEIGHTS * BLOCK_BYTES};
  return rows;
}

WEFT_INLINE uint row_start(const WeightRows* rows, uint row) {
  return rows->skew + (min(row, rows->last_row) + (row < 8 ? 0 : ROW_GAP)) * rows->row_stride;
}

WEFT_INLINE uint skew_of(const WeightRows* rows, uint row, uint k_tile) {
  return WEIGHTS_ARE_ALIGNED ? 0 : (row_start(rows, row) + k_tile * K_TILE_BYTES) % 16;
}

// Whatever lies past the end of k becomes zeros, and so a block of no weight.
WEFT_INLINE void copy_weights(const WeightRows* rows, uint k_tile, local uchar* stage) {
  const global uchar* origin = rows->origin + k_tile * K_TILE_BYTES;
  WEFT_EACH(copy, WEFT_CEIL_DIV(WARP_M * ROW_PACKS, WEFT_MATRIX_LANES)) {
    const uint number = copy * WEFT_MATRIX_LANES + weft_matrix_lane();
    if (number >= WARP_M * ROW_PACKS) continue;
    const uint row = number / ROW_PACKS, in_row = number % ROW_PACKS * 16;
    const int place = in_row - skew_of(rows, row, k_tile);
    const int left = rows->length - k_tile * K_TILE_BYTES - place;
    local ushort* to = (local ushort*)(stage + row * ROW_PITCH_BYTES + in_row);
    uint4 held;
    weft_start_copy(&held, to, origin + (int)(row_start(rows, row) + place),
                    WEIGHTS_ARE_ALIGNED ? 16 : clamp(left, 0, 16));
    weft_finish_copy(&held, to);
  }
}

#define OPERAND_IS_f16 1
#define OPERAND_IS_bf16 2
#if WEFT_UNIT_IS(ampere) && WEFT_JOIN(OPERAND_IS_, OPERAND) == 1 && BLOCK_WEIGHTS == 32

#include <weft/ptx/half2.cl>

// As STEPS_WITHIN does, but in f16: 1024 counts in ones, and 64 in sixteenths.
WEFT_INLINE uint operand_pair_at(Block block, uint own, uint move) {
  const BitField field = low_bits(own, move);
  const uint bytes = ptx_permute_bytes(two_bytes_at(block + LEVELS_START + field.byte), 0, 0x4140);
  const uint base = field.shift == 0 ? 0x6400 : 0x5400, zero = base + (ZERO_LEVEL << field.shift);
  const uint pair = WEIGHTS_ARE(q8_0)
                        ? bytes ^ zero * 0x10001
                        : ptx_mask_and_flip(bytes, 0xf000f << field.shift, base * 0x10001);
  return ptx_scale_f16(ptx_subtract_f16(pair, zero * 0x10001), two_bytes_at(block));
}

#elif WEFT_UNIT_IS(ampere) && WEFT_JOIN(OPERAND_IS_, OPERAND) == 2 && WEIGHTS_ARE(q4_0)

#include <weft/ptx/half2.cl>

// The same in bf16, where 128 counts in ones. The scale is split into two parts that bf16 holds,
// and the product with the low one is exact.
WEFT_INLINE uint operand_pair_at(Block block, uint own, uint move) {
  const BitField field = low_bits(own, move);
  const uint bytes = ptx_permute_bytes(two_bytes_at(block + LEVELS_START + field.byte), 0, 0x4140);
  const uint base = 0x43004300, pair = ptx_mask_and_flip(bytes >> field.shift, 0xf000f, base);
  const float scale = WEFT_WIDEN(f16, , (ushort)two_bytes_at(block));
  const float rest = scale - as_float(as_uint(scale) & 0xffff0000);
  const uint high = ptx_permute_bytes(as_uint(scale), 0, 0x3232);
  const uint low = ptx_permute_bytes(as_uint(rest), 0, 0x3232);
  const uint levels = ptx_subtract_bf16(pair, base + ZERO_LEVEL * 0x10001);
  return ptx_fma_bf16(levels, high, ptx_fma_bf16(levels, low, 0));
}

#else

WEFT_INLINE uint operand_pair_at(Block block, uint own, uint move) {
  const float2 pair = weight_pair_at(block, own, move);
  return WEFT_PAIR(OPERAND, pair.x, pair.y);
}

#endif

#if WEFT_UNIT_IS_NVIDIA
#define FOR_EACH_STEP(step) WEFT_EACH(step, 4)
#else  // Other compilers would load so far ahead that they spill.
#define FOR_EACH_STEP(step) _Pragma("unroll 1") for (uint step = 0; step < 4; ++step)
#endif

// The tile of the warp's rows from `top` on, at k = 64 * step + 16 * slice of a k-tile.
WEFT_INLINE WeftMatrixA weight_tile(const WeightRows* rows, uint k_tile, const local uchar* stage,
                                    uint top, uint step, uint slice) {
  const WeftCell own = weft_a_place(weft_matrix_lane(), 0);
  const uint k = 64 * step + 16 * slice;
  WeftMatrixA tile;
  WEFT_EACH(i, WEFT_A_WORDS) {
    const WeftCell move = weft_a_place(0, 2 * i);
    const Block block = stage + own.row * ROW_PITCH_BYTES +
                        skew_of(rows, own.row + top + move.row, k_tile) +
                        ((top + move.row) * ROW_PITCH_BYTES + k / BLOCK_WEIGHTS * BLOCK_BYTES);
    tile.words[i] = operand_pair_at(block, own.column, k % BLOCK_WEIGHTS + move.column);
  }
  return tile;
}
