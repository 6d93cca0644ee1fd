// Fused endings for the kernels of few rows that need two columns at once, PAIR_DISTANCE apart: a
// gated activation, or RoPE with the append. PAIR_DISTANCE is 0 if there is neither.
//
// So that a group has both, the kernels count their columns in another order: PAIR_RUN first ones,
// then their partners, and so on. PAIR_RUN is a power of two that divides PAIR_DISTANCE.
#pragma once

#include "product.cl"

#if PAIR_DISTANCE == 0

#define COLUMNS_IN_RESULT 1

WEFT_INLINE ulong column_in_b(ulong column) {
  return column;
}

// Stores result `i` of a group whose sums start at the column `left`.
WEFT_INLINE void store_from(const Output* out, const local Accumulator* sums, uint i, ulong row,
                            ulong left) {
  store_result(out, sums[i], row, left + i);
}

#else

#define COLUMNS_IN_RESULT 2

WEFT_INLINE uint first_column_of(uint pair) {
  return pair + pair / PAIR_DISTANCE * PAIR_DISTANCE;
}

WEFT_INLINE ulong column_in_b(ulong column) {
  const uint pair = ((uint)column >> 1 & -PAIR_RUN) + ((uint)column & (PAIR_RUN - 1));
  return first_column_of(pair) + (column & PAIR_RUN ? PAIR_DISTANCE : 0);
}

// What the plain product would give for a pair's sums.
WEFT_INLINE WEFT_VECTOR(OPERAND, 2)
    activate_pair(const Output* out, Accumulator sum, Accumulator partner, ulong row, uint pair) {
  const uint column = first_column_of(pair);
  return (WEFT_VECTOR(OPERAND, 2))(
      activate(out, out->alpha * sum, row, column),
      activate(out, out->alpha * partner, row, column + PAIR_DISTANCE));
}

WEFT_INLINE void store_pair(const Output* out, Accumulator sum, Accumulator partner, ulong row,
                            uint pair) {
  const WEFT_VECTOR(OPERAND, 2) values = activate_pair(out, sum, partner, row, pair);
#ifdef HAS_ROTARY
  const uint head = pair / HEAD_PAIRS;
  rotate_and_append(&out->rotary, row, head, pair - head * HEAD_PAIRS,
                    WEFT_WIDEN(HEAD_TYPE, 2, WEFT_NARROW(HEAD_TYPE, 2, values)));
#else
  const Results results = apply_epilogue(&out->epilogue, (Results)values.x, (Results)values.y,
                                         INDEX_OF(row, pair), (ulong4)0, 1);
  WEFT_STORE(RESULT, entry_of(out, row, pair), results.s0);
#endif
}

WEFT_INLINE void store_from(const Output* out, const local Accumulator* sums, uint i, ulong row,
                            ulong left) {
  const local Accumulator* first = sums + i + (i & -PAIR_RUN);
  store_pair(out, first[0], first[PAIR_RUN], row, left / 2 + i);
}

#endif
