// What the two CPU kernels share: vectors of VECTOR_WIDTH floats, and rows made of them.
#pragma once

#include "ending.cl"
#include "masks.cl"

typedef WEFT_JOIN(float, VECTOR_WIDTH) Vector;
typedef WEFT_JOIN(uint, VECTOR_WIDTH) Counts;
#define AS_VECTOR WEFT_JOIN(as_float, VECTOR_WIDTH)
#define AS_COUNTS WEFT_JOIN(as_uint, VECTOR_WIDTH)

// Keeps `so_far` if the other is NaN, as fmax would, but in one instruction.
WEFT_INLINE Vector higher(Vector so_far, Vector other) {
  return other > so_far ? other : so_far;
}

// 2^x for x <= 0, to a few roundings, and 0 below 2^-125. It is a polynomial in x's fraction,
// scaled by x's whole part.
WEFT_INLINE Vector power_of_two(Vector x) {
  // Adding this leaves the nearest integer in the low bits, with the bias of an exponent.
  const float rounder = 0x1.8p23f + 127;
  const Vector rounded = x + rounder;
  const Vector f = x - (rounded - rounder);
  Vector power = 1.54531629e-4f * f + 1.33908634e-3f;
  power = power * f + 9.61808256e-3f;
  power = power * f + 5.55035711e-2f;
  power = power * f + 2.40226508e-1f;
  power = power * f + 6.93147188e-1f;
  power = power * f + 1;
  return x < -125.0f ? 0 : power * AS_VECTOR(AS_COUNTS(rounded) << 23);
}

// The vectors that hold one row.
WEFT_INLINE uint row_vectors(const Job* job) {
  return WEFT_CEIL_DIV(job->sizes.head_dim, VECTOR_WIDTH);
}

// Copies a row as floats, and fills its last vector with zeros.
#define DEFINE_COPY_ROW(name, type)                                                             \
  WEFT_INLINE void name(const Job* job, const global WEFT_STORED(type) * from, ulong stride,    \
                        local Vector * to) {                                                    \
    const uint whole = stride == 1 ? job->sizes.head_dim / VECTOR_WIDTH : 0;                    \
    for (uint i = 0; i < whole; ++i)                                                            \
      to[i] = WEFT_LOAD_VECTOR(type, VECTOR_WIDTH, from + i * VECTOR_WIDTH);                    \
    for (uint i = whole * VECTOR_WIDTH; i < row_vectors(job) * VECTOR_WIDTH; ++i)               \
      ((local float*)to)[i] = i < job->sizes.head_dim ? WEFT_LOAD(type, from + i * stride) : 0; \
  }

DEFINE_COPY_ROW(copy_query_row, TYPE)
DEFINE_COPY_ROW(copy_key_row, KEY_TYPE)

// Copies `count` rows of k or v. The task's last stands in for any beyond it, which are masked.
WEFT_INLINE void copy_block(const Job* job, const Task* task, const Tensor* from, uint first_key,
                            uint count, local Vector* block) {
  for (uint key = 0; key < count; ++key) {
    copy_key_row(job, key_row(from, task, min(first_key + key, task->end_key - 1)),
                 from->strides.column, block + key * row_vectors(job));
  }
}
