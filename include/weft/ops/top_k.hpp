#pragma once

#include <optional>
#include <string_view>

#include <weft/queue.hpp>
#include <weft/view.hpp>

namespace weft {

struct TopKOptions {
  /// By default the last.
  std::optional<std::size_t> axis{};
  /// Otherwise the smallest.
  bool largest = true;
  /// By default, the first that suits.
  std::string_view variant{};
};

/// The k largest elements along an axis, the largest first, and their indices. The outputs have the
/// shape of `x`, but k along the axis. `x` has any type and is ordered as by `sort`; of equal
/// elements the earlier comes first. The indices are integers of 32 or 64 bits.
WEFT_API Event top_k(Queue& queue, const View& x, const View& values, const View& indices,
                     const TopKOptions& options = {});

}  // namespace weft
