// The epilogue of the kernels whose work-items each own a vector of neighbouring outputs.
#pragma once

#include <weft/ops/common/image_vectors.cl>

#include "convolution.cl"

WEFT_INLINE void finish_vector(Vector sums, WeftPlace place, const Convolution* conv,
                               const global Stored* bias, const global Stored* residual,
                               const Epilogue* epilogue, global Stored* output) {
  if (bias) {
    Value biases[VECTOR_WIDTH];
#pragma unroll
    for (uint component = 0; component < VECTOR_WIDTH; ++component) {
      const uint filter = place.channel + WEFT_ALONG(min(component, place.components - 1), 0, 0);
      biases[component] = WEFT_LOAD(TYPE, bias + filter * conv->bias_stride);
    }
    sums += WEFT_JOIN(vload, VECTOR_WIDTH)(0, biases);
  }
  if (HAS_RESIDUAL) sums += weft_load_vector(residual, conv->residual, place, 1, 0);
  sums = ACTIVATE(sums);
#if HAS_EPILOGUE
  sums = apply_epilogue(epilogue, sums, 0, (ulong4)(place.image, place.channel, place.y, place.x),
                        (ulong4)(0, WEFT_ALONG(1, 0, 0), WEFT_ALONG(0, 1, 0), WEFT_ALONG(0, 0, 1)),
                        place.components);
#endif
  weft_store_vector(output, conv->output, place, sums);
}
