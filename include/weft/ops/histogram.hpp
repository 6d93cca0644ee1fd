#pragma once

#include <optional>
#include <string_view>

#include <weft/queue.hpp>
#include <weft/view.hpp>

namespace weft {

struct HistogramOptions {
  /// The bins divide [lower, upper) evenly. For integer values both must be whole numbers.
  double lower = 0;
  /// By default, each bin is 1 wide.
  std::optional<double> upper{};
  /// By default, the first that suits.
  std::string_view variant{};
};

/// Sets `counts`, a one-dimensional view of u32 or u64 with an element for each bin, to how many of
/// `values` fall in each. The values may have any type, shape and strides. A value on an edge
/// belongs to the bin above it; NaN and values outside the range are not counted. Every device
/// gives the same counts.
WEFT_API Event histogram(Queue& queue, const View& values, const View& counts,
                         const HistogramOptions& options = {});

}  // namespace weft
