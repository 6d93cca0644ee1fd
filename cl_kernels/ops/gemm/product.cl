// What all of GEMM's kernels have in common: their parameters, the batch, and the epilogue, from an
// accumulator to an entry of C = activation(alpha * A * B + beta * C + bias).
//
// Defines: the types A_TYPE and B_TYPE, the wider of which is OPERAND; WEIGHTS, if one is u8 and
// holds blocks of that format along k; the types RESULT and BIAS; HAS_BIAS, and BIAS_HAS_ROWS
// unless all its rows are the same; ACTIVATION, as weft::Activation; and BATCH_RANK, which is at
// least 1.
//
// In a graph, more may be fused into a kernel: into any, a formula of its results (epilogue.cl);
// and into one of few rows, a norm (norm.cl) or an ending for pairs of columns (pairs.cl).
#pragma once

#include <weft/common/vectors.cl>
#include <weft/ops/common/activations.cl>
#include <weft/ops/common/epilogue.cl>

#ifdef HAS_ROTARY
#include <weft/ops/common/rotary.cl>
#define ENDING_VARARGS ROTARY_VARARGS
#else
#define ENDING_VARARGS EPILOGUE_VARARGS
#endif

#ifdef HAS_NORM
#define FUSED_VARARGS                                                                       \
  ENDING_VARARGS ulong8 source_strides, const global WEFT_STORED(SOURCE)*restrict source,   \
      ulong source_offset, const global WEFT_STORED(GAIN)*restrict gain, ulong gain_offset, \
      const global WEFT_STORED(GAIN)*restrict shift, ulong shift_offset,                    \
      WEFT_VALUE(OPERAND) epsilon,
#else
#define FUSED_VARARGS ENDING_VARARGS
#endif

#ifndef PAIR_DISTANCE
#define PAIR_DISTANCE 0
#endif

typedef WEFT_STORED(OPERAND) Operand;
typedef WEFT_VALUE(OPERAND) Accumulator;
typedef WEFT_STORED(RESULT) Result;
typedef WEFT_STORED(BIAS) Bias;

// Of C. The batch's dimensions are the fastest-varying first.
typedef struct {
  ulong m, n;
  ulong batch[6];
} ProductSizes;

typedef struct {
  ulong row, column;
  ulong batch[6];
} MatrixStrides;

// If `split_length` is less than k, each group sums over one such split, and C has m rows for each.
// The types are spelt out for the host to check.
#define MATRIX_PARAMETERS(type, name) \
  global type *restrict name, ulong name##_offset, MatrixStrides name##_strides
#define PRODUCT_PARAMETERS                                                                  \
  FUSED_VARARGS ProductSizes sizes, ulong k, ulong split_length, WEFT_VALUE(OPERAND) alpha, \
      WEFT_VALUE(OPERAND) beta, MATRIX_PARAMETERS(const WEFT_STORED(A_TYPE), a),            \
      MATRIX_PARAMETERS(const WEFT_STORED(B_TYPE), b),                                      \
      MATRIX_PARAMETERS(const WEFT_STORED(BIAS), bias), MATRIX_PARAMETERS(WEFT_STORED(RESULT), c)

WEFT_INLINE ulong batch_count(ProductSizes sizes) {
  ulong count = 1;
#pragma unroll
  for (uint d = 0; d < BATCH_RANK; ++d) count *= sizes.batch[d];
  return count;
}

// How far a matrix of the batch lies from the first. It takes no remainder: LLVM would join that to
// the division with a `freeze`, which Oclgrind cannot check.
WEFT_INLINE ulong batch_offset(ProductSizes sizes, MatrixStrides strides, ulong batch) {
  ulong offset = batch * strides.batch[0];
#pragma unroll
  for (uint d = 1; d < BATCH_RANK; ++d) {
    batch /= sizes.batch[d - 1];
    offset += batch * (strides.batch[d] - sizes.batch[d - 1] * strides.batch[d - 1]);
  }
  return offset;
}

// The first entry of one matrix of a kernel's parameter.
#define MATRIX_AT(name, batch) (name + name##_offset + batch_offset(sizes, name##_strides, batch))

// The same distance for a fused operand, whose strides are the components of a ulong8.
#define START_IN_BATCH(strides, batch) batch_offset(sizes, as_strides(strides), batch)
WEFT_INLINE MatrixStrides as_strides(ulong8 all) {
  const MatrixStrides strides = {all.s0, all.s1, {all.s2, all.s3, all.s4, all.s5, all.s6, all.s7}};
  return strides;
}

// For epilogue.cl.
#define ARRAY_START(strides) START_IN_BATCH(strides, batch)
#define INDEX_OF(row, column) (ulong4)(row, column, 0, 0)

// Loads `count` neighbouring entries, as packs if they fill them.
#define LOAD_ENTRIES(type, to, from, count)                                                      \
  _Pragma("unroll") for (uint entry = 0; entry < (count); ++entry) {                             \
    if ((count) < WEFT_PACK(type)) {                                                             \
      (to)[entry] = WEFT_LOAD(type, (from) + entry);                                             \
    } else if (entry % WEFT_PACK(type) == 0) {                                                   \
      WEFT_JOIN(vstore, WEFT_PACK(type))(WEFT_LOAD_PACK(type, (from) + entry), 0, (to) + entry); \
    }                                                                                            \
  }

// Where one matrix's results go.
typedef struct {
  global Result* c;
  ulong row_stride, column_stride;
  const global Bias* bias;
  ulong bias_row_stride, bias_column_stride;
  Accumulator alpha, beta;
#ifdef HAS_ROTARY
  Rotary rotary;
#define ENDING ROTARY
#else
  Epilogue epilogue;
#define ENDING EPILOGUE
#endif
} Output;

// Initialises an Output from a kernel's parameters, and its variable `batch`.
#define OUTPUT_AT(split)                                                                          \
  {                                                                                               \
    MATRIX_AT(c, batch) + (split)*sizes.m *c_strides.row, c_strides.row, c_strides.column,        \
        MATRIX_AT(bias, batch), BIAS_HAS_ROWS ? bias_strides.row : 0, bias_strides.column, alpha, \
        beta, ENDING                                                                              \
  }

#define ACTIVATE(x) WEFT_ACTIVATE(ACTIVATION, OPERAND, x)

WEFT_INLINE global Result* entry_of(const Output* out, ulong row, ulong column) {
  return out->c + row * out->row_stride + column * out->column_stride;
}

WEFT_INLINE const global Bias* bias_of(const Output* out, ulong row, ulong column) {
  return out->bias + row * out->bias_row_stride + column * out->bias_column_stride;
}

// From alpha * sum + beta * C to the plain product's result.
WEFT_INLINE Accumulator activate(const Output* out, Accumulator value, ulong row, ulong column) {
  if (HAS_BIAS) value += WEFT_LOAD(BIAS, bias_of(out, row, column));
  return ACTIVATE(value);
}

WEFT_INLINE Accumulator epilogue(const Output* out, Accumulator value, ulong row, ulong column) {
  return FINISH_SUM(&out->epilogue, activate(out, value, row, column), INDEX_OF(row, column));
}

WEFT_INLINE Accumulator plain_result(const Output* out, Accumulator sum, ulong row, ulong column) {
  Accumulator value = out->alpha * sum;
  if (out->beta != 0) value += out->beta * WEFT_LOAD(RESULT, entry_of(out, row, column));
  return activate(out, value, row, column);
}

WEFT_INLINE void store_result(const Output* out, Accumulator sum, ulong row, ulong column) {
  const Accumulator value = plain_result(out, sum, row, column);
  WEFT_STORE(RESULT, entry_of(out, row, column),
             FINISH_SUM(&out->epilogue, value, INDEX_OF(row, column)));
}

// For kernels with a work-item for each entry of C, or for several if they are very many.
#define FOR_EACH_ENTRY(batch, row, column)                                                      \
  for (ulong batch = get_global_id(2); batch < batch_count(sizes); batch += get_global_size(2)) \
    for (ulong row = get_global_id(1); row < sizes.m; row += get_global_size(1))                \
      for (ulong column = get_global_id(0); column < sizes.n; column += get_global_size(0))
