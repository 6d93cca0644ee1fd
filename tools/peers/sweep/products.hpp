#pragma once

#include "call.hpp"

namespace peers::sweep {

struct Product {
  std::size_t batch, m, n, k;

  std::size_t multiply_adds() const { return batch * m * n * k; }
  std::size_t elements() const { return batch * (m * k + k * n + m * n); }
};

struct GemmForm {
  weft::Scalar type;
  bool a_is_transposed = false, b_is_transposed = false;
  bool has_bias = false;
  bool allow_tf32 = false;
};

Call gemm_call(const Product& product, const GemmForm& form);

}  // namespace peers::sweep
