// Products of 16 x 16 tiles in f16 or bf16 with sums in f32, as CUDA's WMMA has them, on whichever
// matrix unit the device has. docs/matrix.md is the manual.
//
// A warp of WEFT_MATRIX_LANES work-items holds a tile in its registers, each lane a fragment of it.
// All its lanes must reach each call together, with the same pointer, pitch and order.
#pragma once

#include <weft/common/types.cl>

// AMD's instructions need it, and a kernel should compile alike whichever back end it gets.
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

// WEFT_MATRIX_UNIT names the back end. Unless the build defines it, it is the device's own once
// that has passed its trial run, and else plain OpenCL C.
#ifndef WEFT_MATRIX_UNIT
#ifdef WEFT_PROVED_MATRIX_UNIT
#define WEFT_MATRIX_UNIT WEFT_PROVED_MATRIX_UNIT
#else
#define WEFT_MATRIX_UNIT plain
#endif
#endif

#define WEFT_UNIT_plain 1
#define WEFT_UNIT_turing 2
#define WEFT_UNIT_ampere 3
#define WEFT_UNIT_cdna2 4
#define WEFT_UNIT_cdna 5
#define WEFT_UNIT_rdna3 6
#define WEFT_UNIT_rdna4 7
#define WEFT_UNIT_xmx8 8
#define WEFT_UNIT_xmx16 9
#define WEFT_UNIT_IS(name) (WEFT_JOIN(WEFT_UNIT_, WEFT_MATRIX_UNIT) == WEFT_UNIT_##name)
#define WEFT_UNIT_IS_NVIDIA (WEFT_UNIT_IS(turing) || WEFT_UNIT_IS(ampere))

// A loop that is unrolled, so that the arrays which it indexes can stay in registers.
#define WEFT_EACH(index, count) _Pragma("unroll") for (uint index = 0; index < (count); ++index)

// A row and a column of a tile.
typedef struct {
  uint row, column;
} WeftCell;

WEFT_INLINE WeftCell weft_cell(uint row, uint column) {
  const WeftCell place = {row, column};
  return place;
}

// A back end gives:
//
//   WEFT_MATRIX_LANES       the work-items of a warp
//   WEFT_{A,B}_WORDS        the pairs of numbers in a lane's fragment of each operand
//   weft_{a,b,c}_place      where a lane's number i lies. That is always the place of its number 0
//                           plus that of lane 0's number i.
//   WEFT_MATRIX_RUN         of how many neighbouring columns a lane holds aligned runs, in A and C
//   WEFT_B_RUN_{DOWN,ACROSS}  the same for B, in each direction
//   WEFT_ROW_LANES          the lanes that share a row of C, WEFT_ROW_LANE_STEP apart
//   weft_multiply_{f16,bf16}, weft_matrix_any and, if lanes share rows, weft_matrix_shuffle_xor
//
// A row of C has few lanes in every layout, so a softmax needs few shuffles, and C can become the A
// of the next product where it lies.
#if WEFT_UNIT_IS_NVIDIA
#include <weft/common/matrix/nvidia.cl>
#elif WEFT_UNIT_IS(cdna2) || WEFT_UNIT_IS(cdna) || WEFT_UNIT_IS(rdna3) || WEFT_UNIT_IS(rdna4)
#include <weft/common/matrix/amd.cl>
#elif WEFT_UNIT_IS(xmx8) || WEFT_UNIT_IS(xmx16)
#include <weft/common/matrix/intel.cl>
#elif WEFT_UNIT_IS(plain)
#include <weft/common/matrix/plain.cl>
#else
#error "WEFT_MATRIX_UNIT must be plain, turing, ampere, cdna2, cdna, rdna3, rdna4, xmx8 or xmx16"
#endif

// Goes between `kernel` and `void`. A group is so many warps, along its first dimension.
#define WEFT_MATRIX_KERNEL(warps) \
  __attribute__((reqd_work_group_size((warps)*WEFT_MATRIX_LANES, 1, 1))) WEFT_MATRIX_ATTRIBUTES

WEFT_INLINE uint weft_matrix_warp(void) {
  return (uint)get_local_id(0) / WEFT_MATRIX_LANES;
}

WEFT_INLINE uint weft_matrix_lane(void) {
  return (uint)get_local_id(0) % WEFT_MATRIX_LANES;
}

typedef struct {
  uint words[WEFT_A_WORDS];
} WeftMatrixA;

typedef struct {
  uint words[WEFT_B_WORDS];
} WeftMatrixB;

// The accumulator. A longer array is a strip of 16 rows: several tiles, from left to right.
#define WEFT_C_SIZE (256 / WEFT_MATRIX_LANES)
typedef float WeftMatrixC[WEFT_C_SIZE];

// c += a * b, for operands of the type f16 or bf16.
#define WEFT_MMA(type, c, a, b) WEFT_JOIN(weft_mma_, type)(c, a, b)

#define WEFT_DEFINE_MMA(type)                                                \
  WEFT_INLINE void weft_mma_##type(float* c, WeftMatrixA a, WeftMatrixB b) { \
    weft_multiply_##type(c, a.words, b.words);                               \
  }

WEFT_DEFINE_MMA(f16)
WEFT_DEFINE_MMA(bf16)
#if WEFT_UNIT_IS(ampere)
WEFT_DEFINE_MMA(tf32)
#endif

// A lane has parts of so many rows of C.
#define WEFT_LANE_ROWS (WEFT_ROW_LANES * 16 / WEFT_MATRIX_LANES)

// Where number i of a strip lies from the lane's first: which of the lane's rows, and how many
// columns on. Both are constants if i is.
WEFT_INLINE uint weft_c_slot(uint i) {
  return weft_c_place(0, i % WEFT_C_SIZE).row * WEFT_LANE_ROWS / 16;
}

WEFT_INLINE uint weft_c_shift(uint i) {
  return i / WEFT_C_SIZE * 16 + weft_c_place(0, i % WEFT_C_SIZE).column;
}

WEFT_INLINE uint weft_slot_row(uint slot) {
  return weft_c_place(weft_matrix_lane(), 0).row + slot * (16 / WEFT_LANE_ROWS);
}

// The row and the column of the lane's number i in a strip.
WEFT_INLINE uint weft_c_row(uint i) {
  return weft_slot_row(weft_c_slot(i));
}

WEFT_INLINE uint weft_c_column(uint i) {
  return weft_c_place(weft_matrix_lane(), 0).column + weft_c_shift(i);
}

#if WEFT_ROW_LANES > 1
#define WEFT_ROW_FOLD(x, combine)                                                \
  _Pragma("unroll") for (uint reach = 1; reach < WEFT_ROW_LANES; reach *= 2) x = \
      combine(x, as_float(weft_matrix_shuffle_xor(as_uint(x), reach * WEFT_ROW_LANE_STEP)))
#else
#define WEFT_ROW_FOLD(x, combine)
#endif
#define WEFT_PLUS(x, y) ((x) + (y))

// Over the lanes that share a row of C.
WEFT_INLINE float weft_row_max(float x) {
  WEFT_ROW_FOLD(x, fmax);
  return x;
}

WEFT_INLINE float weft_row_sum(float x) {
  WEFT_ROW_FOLD(x, WEFT_PLUS);
  return x;
}

#include <weft/common/matrix/memory.cl>
