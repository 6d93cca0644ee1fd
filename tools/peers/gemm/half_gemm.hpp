// The jobs "gemm_f16" and "gemm_bf16": C = A * B with sums in f32. Their sizes are m, n, k, and 1
// if B is stored as its transpose, as PyTorch keeps weights. The inputs are `input_at`, rounded.
#pragma once

#include <weft/type.hpp>

#include "../inputs.hpp"
#include "../peer.hpp"

namespace peers {

struct GemmJob {
  GemmShape shape;
  bool b_is_transposed = false;

  static GemmJob of(const Job& job) { return {GemmShape::of(job), job.sizes.at(3) != 0}; }
};

template <class T>
std::vector<T> rounded_input(Operand operand, std::size_t count) {
  return generate<T>(count, [operand](std::size_t index) { return T{input_at(operand, index)}; });
}

template <class T>
std::vector<T> rounded_poison(std::size_t count) {
  return std::vector<T>(count, T{std::numeric_limits<float>::quiet_NaN()});
}

}  // namespace peers
