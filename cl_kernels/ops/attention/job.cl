// What every attention kernel is given.
//
// Defines: TYPE, of q and out. Where they apply: KEY_TYPE, of k and v; HAS_MASK; BIAS_TYPE; and
// HAS_BOUNDS, which comes with any of those two, a window or lengths. Without it a row's keys start
// at the first, and none of that costs anything.
#pragma once

#include <weft/common/vectors.cl>

#ifndef KEY_TYPE
#define KEY_TYPE TYPE
#endif
#ifndef HAS_BOUNDS
#define HAS_BOUNDS 0
#endif
#ifndef HAS_MASK
#define HAS_MASK 0
#endif
#ifdef BIAS_TYPE
#define HAS_BIAS 1
#else
#define HAS_BIAS 0
#define BIAS_TYPE f32
#endif

// KEEP_LOOPS is for devices that would take seconds to compile the unrolled form.
#define PRAGMA(text) _Pragma(#text)
#if KEEP_LOOPS
#define UNROLL(times) PRAGMA(unroll 1)
#else
#define UNROLL(times) PRAGMA(unroll times)
#endif
#define EACH(index, count) UNROLL() for (uint index = 0; index < (count); ++index)

typedef WEFT_STORED(TYPE) Stored;
typedef WEFT_STORED(KEY_TYPE) StoredKey;
typedef WEFT_STORED(BIAS_TYPE) StoredBias;

typedef struct {
  ulong batch, head, row, column;
} TensorStrides;

typedef struct {
  global void* first;
  TensorStrides strides;
} Tensor;

typedef struct {
  ulong stride;
  uint words;  // Of each integer. It is 0 if the call has no such lengths.
  uint is_signed;
} LengthsFormat;

typedef struct {
  global int* first;
  LengthsFormat format;
} Lengths;

typedef struct {
  TensorStrides mask_strides, summary_strides, bias_strides;
  LengthsFormat key_lengths_format, query_lengths_format;
  uint heads, gqa_group, queries, keys, head_dim;
  // A query sees `window` keys up to and including its position, and `lookahead` after it.
  uint window, lookahead;
  // How the job is cut into tasks (task.cl).
  uint bundle, stacks, section_stacks, row_tiles, tile_rows, tile_keys, splits, split_keys, tasks;
} JobSizes;

typedef struct {
  Tensor q, k, v, out, mask, bias, mask_summary;
  Lengths key_lengths, query_lengths;
  global float* partials;
  JobSizes sizes;
  // A weight is 2^(scale * score), and a score is q . k, or else bias_scale * q . k + bias.
  float scale, bias_scale;
} Job;

// A kernel starts with `const Job job = JOB`. Each argument adds to the time of a launch, so it has
// only those that its defines call for.
// clang-format off
#if HAS_BOUNDS
#define LENGTHS_VARARGS                              \
  global int* key_lengths, ulong key_lengths_offset, \
  global int* query_lengths, ulong query_lengths_offset,
#define LENGTHS(name) \
  .name = {name + name##_offset * sizes.name##_format.words, sizes.name##_format}
#define LENGTHS_FIELDS LENGTHS(key_lengths), LENGTHS(query_lengths),
#else
#define LENGTHS_VARARGS
#define LENGTHS_FIELDS
#endif

#if HAS_MASK
#define MASK_VARARGS global uchar* mask, ulong mask_offset, global uchar* mask_summary,
#define MASK_FIELDS                                 \
  .mask = {mask + mask_offset, sizes.mask_strides}, \
  .mask_summary = {mask_summary, sizes.summary_strides},
#else
#define MASK_VARARGS
#define MASK_FIELDS
#endif

#if HAS_BIAS
#define BIAS_VARARGS global StoredBias* bias, ulong bias_offset, float bias_scale,
#define BIAS_FIELDS .bias = {bias + bias_offset, sizes.bias_strides}, .bias_scale = bias_scale,
#else
#define BIAS_VARARGS
#define BIAS_FIELDS
#endif

#define TENSOR_PARAMETERS(T, name) \
  global T* name, ulong name##_offset, TensorStrides name##_strides
#define JOB_PARAMETERS                                             \
  TENSOR_PARAMETERS(Stored, q), TENSOR_PARAMETERS(StoredKey, k),   \
  TENSOR_PARAMETERS(StoredKey, v), TENSOR_PARAMETERS(Stored, out), \
  LENGTHS_VARARGS MASK_VARARGS BIAS_VARARGS global float* partials, JobSizes sizes, float scale

#define TENSOR(name) {name + name##_offset, name##_strides}
#define JOB                                                            \
  {.q = TENSOR(q), .k = TENSOR(k), .v = TENSOR(v), .out = TENSOR(out), \
   LENGTHS_FIELDS MASK_FIELDS BIAS_FIELDS .partials = partials, .sizes = sizes, .scale = scale}
// clang-format on

// A sequence's length, from 0 to `most`.
WEFT_INLINE uint length_of(const Lengths* lengths, uint batch, uint most) {
  if (!HAS_BOUNDS || lengths->format.words == 0) return most;
  const ulong place = batch * lengths->format.stride;
  const long length = lengths->format.words == 2 ? ((const global long*)lengths->first)[place]
                                                 : lengths->first[place];
  if (length < 0) return lengths->format.is_signed ? 0 : most;
  return (uint)min(length, (long)most);
}
