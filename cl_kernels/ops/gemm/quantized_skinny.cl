// GEMM with few rows and quantised weights on any GPU, which are dequantised in registers.
//
// A group owns ROWS rows of ITEM_COLUMNS columns, and its ITEMS_DEEP work-items share k. Each takes
// two runs of RUN weights at a time, which are the two nibbles of the same bytes. A's rows are
// aligned fours if A_HAS_FOURS. Past the edges of C, the last row or column is used again.
#define ITEMS_ACROSS 1

#include <weft/ops/common/quantized/pairs.cl>

#include "skinny_sums.cl"

#ifdef NIBBLE_DISTANCE
#define RUN_DISTANCE NIBBLE_DISTANCE
#else
#define RUN_DISTANCE 16
#endif

WEFT_INLINE float4 load_four(const global Operand* from, ulong stride) {
#if !A_HAS_FOURS
  return (float4)(WEFT_LOAD(OPERAND, from), WEFT_LOAD(OPERAND, from + stride),
                  WEFT_LOAD(OPERAND, from + 2 * stride), WEFT_LOAD(OPERAND, from + 3 * stride));
#elif WEFT_BYTES(OPERAND) == 2
  return WEFT_WIDEN(OPERAND, 4, as_ushort4(*(const global uint2*)from));
#else
  return *(const global float4*)from;
#endif
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void gemm_quantized_skinny(
    PRODUCT_PARAMETERS) {
  local Accumulator totals[GROUP_SIZE * ITEM_COLUMNS];

  const ulong m = sizes.m, n = sizes.n, split = get_group_id(1), batch = get_group_id(2);
  const uint groups_down = WEFT_CEIL_DIV((uint)m, ROWS),
             across = (uint)get_group_id(0) / groups_down;
  // No `%` here: LLVM joins it to the division with a `freeze`, which Oclgrind cannot check.
  const uint top = get_group_id(0) * ROWS - across * (((uint)m + ROWS - 1) & -ROWS);
  const ulong left = (ulong)across * ITEM_COLUMNS;
  const ulong first_k = split * split_length;
  const uint depth = min(split_length, k - first_k);
  a = MATRIX_AT(a, batch) + first_k * a_strides.column;
  b = MATRIX_AT(b, batch) + first_k / BLOCK_WEIGHTS * BLOCK_BYTES;
#ifdef HAS_NORM
  local RowMoments room[GROUP_SIZE];
  NormRow norm_rows[ROWS];
  SUMMARIZE_ROWS(norm_rows, room);
#endif

  Accumulator accumulators[ROWS][ITEM_COLUMNS] = {{0}};
  const uint item_start = 2 * RUN * (uint)get_local_id(0);
#pragma unroll 1
  for (ulong start = 0; start + item_start < depth; start += 2 * RUN * ITEMS_DEEP) {
    // Whole blocks apart, a work-item keeps its place in them.
    const ulong whole = 2 * RUN * ITEMS_DEEP % BLOCK_WEIGHTS == 0 ? start : 0;
    const uint rest = start - whole + item_start;
    const uint line = rest - rest % (2 * RUN_DISTANCE) / 2;
    const uint own = line & (BLOCK_WEIGHTS - RUN_DISTANCE - RUN);
#pragma unroll
    for (uint four = 0; four < RUN / 2; ++four) {
      const uint move = four % 2 * RUN_DISTANCE + four / 2 * 4;
      float4 weights[ITEM_COLUMNS];
#pragma unroll
      for (uint j = 0; j < ITEM_COLUMNS; ++j) {
        const Block block = b + column_in_b(min(left + j, n - 1)) * b_strides.column +
                            line / BLOCK_WEIGHTS * BLOCK_BYTES +
                            whole / BLOCK_WEIGHTS * BLOCK_BYTES;
        weights[j] =
            (float4)(weight_pair_at(block, own, move), weight_pair_at(block, own, move + 2));
      }
#pragma unroll
      for (uint i = 0; i < ROWS; ++i) {
#ifdef HAS_NORM
        float normalized[4];
        load_normalized(normalized, norm_rows + i, first_k + whole + line + move, 4);
        const float4 operands = vload4(0, normalized);
#else
        const ulong stride = A_HAS_FOURS ? 1 : a_strides.column;
        const float4 operands = load_four(a + min((ulong)top + i, m - 1) * a_strides.row +
                                              line * stride + (whole + move) * stride,
                                          stride);
#endif
#pragma unroll
        for (uint j = 0; j < ITEM_COLUMNS; ++j) {
          accumulators[i][j] += operands.x * weights[j].x;
          accumulators[i][j] += operands.y * weights[j].y;
          accumulators[i][j] += operands.z * weights[j].z;
          accumulators[i][j] += operands.w * weights[j].w;
        }
      }
    }
  }
  const Output out = OUTPUT_AT(split);
  store_totals(&out, accumulators, totals, top, left, m, n);
}
