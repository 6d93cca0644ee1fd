#pragma once

#include <string_view>

#include <weft/queue.hpp>
#include <weft/view.hpp>

namespace weft {

struct GemmOptions {
  double alpha = 1;
  double beta = 0;
  /// By default, the fastest for the device and the problem.
  std::string_view variant{};
};

/// c = alpha * a * b + beta * c, for f32 matrices of any strides: a is MxK, b is KxN and c is MxN.
/// As in BLAS, c is not read if beta is 0, nor are a and b if alpha is 0. c must not overlap them.
WEFT_API Event gemm(Queue& queue, const View& a, const View& b, const View& c,
                    const GemmOptions& options = {});

}  // namespace weft
