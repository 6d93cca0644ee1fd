// The part of <weft/common/matrix.cl> that moves tiles: to and from memory, and from C to A.
//
// `space` is global or local. `pitch` counts the numbers from one row to the next, or from one
// column to the next if the order is WEFT_COLUMN_MAJOR.
#pragma once

#define WEFT_ROW_MAJOR 0
#define WEFT_COLUMN_MAJOR 1

// These give a WeftMatrixA or a WeftMatrixB, of f16 or bf16 alike. They are fastest if the pointer
// and the pitch are multiples of 16 bytes, which the second pair takes for granted.
#define WEFT_LOAD_A(space, from, pitch, order) weft_load_a_##space(from, pitch, order, false)
#define WEFT_LOAD_B(space, from, pitch, order) weft_load_b_##space(from, pitch, order, false)
#define WEFT_LOAD_ALIGNED_A(space, from, pitch, order) weft_load_a_##space(from, pitch, order, true)
#define WEFT_LOAD_ALIGNED_B(space, from, pitch, order) weft_load_b_##space(from, pitch, order, true)

// Between an accumulator and numbers of the type f16, bf16 or f32.
#define WEFT_LOAD_C(space, type, c, from, pitch, order) \
  WEFT_EACH(weft_i, WEFT_C_SIZE)                        \
  (c)[weft_i] = WEFT_WIDEN(                             \
      type, , ((const space WEFT_STORED(type)*)(from))[weft_c_index(weft_i, pitch, order)])
#define WEFT_STORE_C(space, type, c, to, pitch, order)                   \
  WEFT_EACH(weft_i, WEFT_C_SIZE)                                         \
  ((space WEFT_STORED(type)*)(to))[weft_c_index(weft_i, pitch, order)] = \
      WEFT_NARROW(type, , (c)[weft_i])

// An accumulator, rounded to f16 or bf16, as the A of another product.
#define WEFT_C_TO_A(type, c) WEFT_JOIN(weft_c_to_a_, type)(c)

// Two floats, rounded to f16 or bf16, as they lie in memory.
#if WEFT_UNIT_IS(ampere)
#define WEFT_PAIR(type, first, second) PTX_PAIR(type, first, second)
#else
#define WEFT_PAIR(type, first, second) as_uint(WEFT_NARROW(type, 2, ((float2)(first, second))))
#endif

// WEFT_MATRIX_RUN numbers of 16 bits, and as many of an accumulator's as a vector.
#if WEFT_MATRIX_RUN == 2
typedef uint WeftRun;
#define WEFT_RUN_OF(p) ((float2)((p)[0], (p)[1]))
#elif WEFT_MATRIX_RUN == 4
typedef uint2 WeftRun;
#define WEFT_RUN_OF(p) vload4(0, p)
#else
typedef uint4 WeftRun;
#define WEFT_RUN_OF(p) vload8(0, p)
#endif

typedef union {
  WeftRun whole;
  uint words[WEFT_MATRIX_RUN / 2];
} WeftRunWords;

// A run of an accumulator's numbers, rounded to f16 or bf16.
#define WEFT_ROUND_RUN(type, values) WEFT_JOIN(weft_round_run_, type)(values)

#define WEFT_DEFINE_ROUNDING(type)                                                      \
  WEFT_INLINE WeftRun weft_round_run_##type(const float* values) {                      \
    WeftRunWords run;                                                                   \
    WEFT_EACH(i, WEFT_MATRIX_RUN / 2)                                                   \
    run.words[i] = WEFT_PAIR(type, values[2 * i], values[2 * i + 1]);                   \
    return run.whole;                                                                   \
  }                                                                                     \
  WEFT_INLINE WeftMatrixA weft_c_to_a_##type(const float* c) {                          \
    WeftMatrixA a;                                                                      \
    WEFT_EACH(i, WEFT_C_SIZE / 2) a.words[i] = WEFT_PAIR(type, c[2 * i], c[2 * i + 1]); \
    WEFT_COMPLETE_A(a.words);                                                           \
    return a;                                                                           \
  }

// Where A is laid out as C is, there is nothing to do.
#ifndef WEFT_COMPLETE_A
#define WEFT_COMPLETE_A(words)
#endif

WEFT_DEFINE_ROUNDING(f16)
WEFT_DEFINE_ROUNDING(bf16)

// A place as memory has it, with the columns next to each other.
WEFT_INLINE WeftCell weft_in_order(WeftCell place, uint order) {
  return order == WEFT_ROW_MAJOR ? place : weft_cell(place.column, place.row);
}

WEFT_INLINE size_t weft_c_index(uint i, size_t pitch, uint order) {
  const WeftCell place = weft_in_order(weft_cell(weft_c_row(i), weft_c_column(i)), order);
  return place.row * pitch + place.column;
}

WEFT_INLINE bool weft_has_aligned_rows(size_t address, size_t pitch) {
  return (address | 2 * pitch) % 16 == 0;
}

// Reading a word or a number loads the whole run of 2, 4 or 8 numbers that holds it, and the
// compiler keeps one load of each run.
#define WEFT_DEFINE_READING(space, Index)                                                          \
  WEFT_INLINE uint weft_read_word_##space(const space ushort* row, uint column, uint run) {        \
    const space ushort* from = row + column / run * run;                                           \
    if (run == 2) return *(const space uint*)from;                                                 \
    const uint4 words = run == 4 ? (*(const space uint2*)from).xyxy : *(const space uint4*)from;   \
    const uint2 pair = column % 8 < 4 ? words.lo : words.hi;                                       \
    return column % 4 < 2 ? pair.x : pair.y;                                                       \
  }                                                                                                \
  WEFT_INLINE ushort weft_read_##space(const space ushort* row, uint column, uint run) {           \
    return run == 1 ? row[column] : weft_read_word_##space(row, column, run) >> column % 2 * 16;   \
  }                                                                                                \
  WEFT_INLINE uint weft_read_pair_##space(const space ushort* from, Index pitch, WeftCell first,   \
                                          WeftCell second, uint run) {                             \
    const space ushort* row = from + first.row * pitch;                                            \
    if (run > 1 && first.row == second.row) return weft_read_word_##space(row, first.column, run); \
    return as_uint((ushort2)(weft_read_##space(row, first.column, run),                            \
                             weft_read_##space(from + second.row * pitch, second.column, run)));   \
  }

// `down` and `across` are the operand's runs in each direction.
#define WEFT_DEFINE_LOAD(space, Index, Fragment, name, down, across)                               \
  WEFT_INLINE Fragment weft_gather_##name##_##space(const space ushort* from, Index pitch,         \
                                                    uint order, uint run) {                        \
    const WeftCell own = weft_in_order(weft_##name##_place(weft_matrix_lane(), 0), order);         \
    from += own.row * pitch + own.column;                                                          \
    Fragment fragment;                                                                             \
    WEFT_EACH(i, sizeof fragment / 4)                                                              \
    fragment.words[i] =                                                                            \
        weft_read_pair_##space(from, pitch, weft_in_order(weft_##name##_place(0, 2 * i), order),   \
                               weft_in_order(weft_##name##_place(0, 2 * i + 1), order), run);      \
    return fragment;                                                                               \
  }                                                                                                \
  WEFT_INLINE Fragment weft_load_##name##_##space(const space void* from, Index pitch, uint order, \
                                                  bool is_aligned) {                               \
    const space ushort* first = (const space ushort*)from;                                         \
    if (!is_aligned && !weft_has_aligned_rows((size_t)from, pitch))                                \
      return weft_gather_##name##_##space(first, pitch, order, 1);                                 \
    Fragment fragment;                                                                             \
    if (WEFT_LOAD_AT_ONCE_##space(name, fragment.words, first, pitch, order)) return fragment;     \
    return weft_gather_##name##_##space(first, pitch, order,                                       \
                                        order == WEFT_ROW_MAJOR ? across : down);                  \
  }

#define WEFT_LOAD_AT_ONCE_global(name, words, from, pitch, order) false
#if WEFT_UNIT_IS_NVIDIA
// One instruction loads a tile from local memory, as four blocks of 8 x 8.
#define WEFT_LOAD_AT_ONCE_local(name, words, from, pitch, order)                                \
  (weft_load_blocks(words,                                                                      \
                    ptx_shared_address(from) +                                                  \
                        2 * (weft_block_row(order).row * pitch + weft_block_row(order).column), \
                    order == WEFT_K_MAJOR_##name),                                              \
   true)
#define WEFT_K_MAJOR_a WEFT_ROW_MAJOR
#define WEFT_K_MAJOR_b WEFT_COLUMN_MAJOR

// Lane l points at row l % 8 of block l / 8, and the blocks go down first.
WEFT_INLINE WeftCell weft_block_row(uint order) {
  const uint lane = weft_matrix_lane();
  const WeftCell block = weft_in_order(weft_cell(lane / 8 % 2 * 8, lane / 16 * 8), order);
  return weft_cell(block.row + lane % 8, block.column);
}

WEFT_INLINE void weft_load_blocks(uint* words, uint address, bool is_k_major) {
  if (is_k_major) {
    ptx_load_blocks(words, address);
  } else {
    ptx_load_blocks_transposed(words, address);
  }
}
#else
#define WEFT_LOAD_AT_ONCE_local(name, words, from, pitch, order) false
#endif

WEFT_DEFINE_READING(global, size_t)
WEFT_DEFINE_READING(local, uint)
WEFT_DEFINE_LOAD(global, size_t, WeftMatrixA, a, 1, WEFT_MATRIX_RUN)
WEFT_DEFINE_LOAD(local, uint, WeftMatrixA, a, 1, WEFT_MATRIX_RUN)
WEFT_DEFINE_LOAD(global, size_t, WeftMatrixB, b, WEFT_B_RUN_DOWN, WEFT_B_RUN_ACROSS)
WEFT_DEFINE_LOAD(local, uint, WeftMatrixB, b, WEFT_B_RUN_DOWN, WEFT_B_RUN_ACROSS)

#define weft_load_a___global weft_load_a_global
#define weft_load_b___global weft_load_b_global
#define weft_load_a___local weft_load_a_local
#define weft_load_b___local weft_load_b_local
