#pragma once

#include <string_view>

#include <weft/csr.hpp>

namespace weft {

struct SpmvOptions {
  double alpha = 1;
  double beta = 0;
  /// By default, the first that suits.
  std::string_view variant{};
};

/// y = alpha * a * x + beta * y, in f32 or f64, for vectors of any stride. As in BLAS, y is not
/// read if beta is 0, nor are x and the values if alpha is 0. y must not overlap them. It does not
/// block, and the same call gives the same bits on the same device.
WEFT_API Event spmv(Queue& queue, const CsrMatrix& a, const View& x, const View& y,
                    const SpmvOptions& options = {});

}  // namespace weft
