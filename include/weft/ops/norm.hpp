// Normalisations of floating-point views. `x` and `y` have one shape, and may be the same. The
// types f16, bf16 and f32 may be mixed, and f64 goes only with f64.
#pragma once

#include <optional>
#include <string_view>

#include <weft/queue.hpp>
#include <weft/view.hpp>

namespace weft {

struct NormOptions {
  /// Vectors that scale and shift the result: an entry for each column, or in `batch_norm` for each
  /// channel. They have one type, which need not be x's or y's.
  std::optional<View> weight{};
  std::optional<View> bias{};
  double epsilon = 1e-5;
  /// By default, the first that suits.
  std::string_view variant{};
};

/// y = (x - mean) / sqrt(variance + epsilon) * weight + bias, along the last dimension.
WEFT_API Event layer_norm(Queue& queue, const View& x, const View& y,
                          const NormOptions& options = {});

/// y = x / sqrt(mean(x * x) + epsilon) * weight + bias, along the last dimension.
WEFT_API Event rms_norm(Queue& queue, const View& x, const View& y,
                        const NormOptions& options = {});

/// Where `batch_norm` gets its mean and variance.
enum class Statistics {
  /// It reads them, as in inference.
  given,
  /// It works them out from x, and writes them. The variance divides by the count.
  of_batch,
};

/// As `layer_norm`, but over all of x that shares a channel, which is its second dimension. `mean`
/// and `variance` are vectors like the weight.
WEFT_API Event batch_norm(Queue& queue, const View& x, Statistics statistics, const View& mean,
                          const View& variance, const View& y, const NormOptions& options = {});

}  // namespace weft
