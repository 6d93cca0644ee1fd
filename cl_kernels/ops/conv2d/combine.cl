// The second step of split-K: adds up the splits' sums in order, and finishes them. They lie like
// so many outputs, one after another. A work-item owns a vector of neighbouring outputs.

#include "finish_vector.cl"

kernel void conv_combine(CONVOLUTION_PARAMETERS, const global Stored* restrict partial_sums,
                         WeftImages partial, ulong split_stride, uint splits, WeftImageWalk walk) {
  if (get_global_id(0) >= walk.vectors) return;
  START_CONVOLUTION();
  const WeftPlace place = weft_place(get_global_id(0), walk, conv.output, VECTOR_WIDTH);
  Vector sums = 0;
#pragma unroll 4
  for (uint split = 0; split < splits; ++split)
    sums += weft_load_vector(partial_sums + split * split_stride, partial, place, 1, 0);
  finish_vector(sums, place, &conv, bias, residual, &epilogue, output);
}
