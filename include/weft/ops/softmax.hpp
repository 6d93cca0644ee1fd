#pragma once

#include <string_view>

#include <weft/queue.hpp>
#include <weft/view.hpp>

namespace weft {

struct SoftmaxOptions {
  /// By default, the first that suits.
  std::string_view variant{};
};

/// y = exp(x) / sum(exp(x)) along the last dimension, for floating-point views of one shape. Both
/// are f64, or each is f16, bf16 or f32. `y` may be `x`. An entry of -inf gives 0, also if its
/// whole row is -inf; a NaN or +inf makes its row NaN.
WEFT_API Event softmax(Queue& queue, const View& x, const View& y,
                       const SoftmaxOptions& options = {});

}  // namespace weft
