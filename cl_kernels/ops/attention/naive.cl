// What the three-step variant needs besides GEMM and softmax. A work-item takes one score.

#include <weft/common/vectors.cl>

// Query i sees the first i + causal_offset keys.
kernel void attention_mask(global float* scores, ulong count, ulong queries, ulong keys,
                           long causal_offset) {
  const size_t i = get_global_id(0);
  if (i < count && (long)(i % keys) >= (long)(i / keys % queries) + causal_offset)
    scores[i] = -WEFT_INFINITY;
}

kernel void attention_round(const global float* weights, global WEFT_STORED(TYPE) * rounded,
                            ulong count) {
  const size_t i = get_global_id(0);
  if (i < count) WEFT_STORE(TYPE, rounded + i, weights[i]);
}
