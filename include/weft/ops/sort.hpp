#pragma once

#include <optional>
#include <string_view>

#include <weft/queue.hpp>
#include <weft/view.hpp>

namespace weft {

struct SortOptions {
  /// Equal keys keep their order either way.
  bool descending = false;
  /// By default, the first that suits.
  std::string_view variant{};
  /// By default the last.
  std::optional<std::size_t> axis{};
};

/// Sorts a view of any type and strides along an axis. To sort in
/// place, pass it twice. -0 counts as less than +0, and NaN of either sign as more than infinity.
/// Takes scratch memory.
WEFT_API Event sort(Queue& queue, const View& keys, const View& sorted_keys,
                    const SortOptions& options = {});

/// The indices along the axis that would sort the keys, as integers of 32 or 64 bits. The sort is
/// stable.
WEFT_API Event argsort(Queue& queue, const View& keys, const View& indices,
                       const SortOptions& options = {});

/// Sorts one dimension of 32- or 64-bit keys, and each value, of any type, goes where its key does.
/// The sort is stable.
WEFT_API Event sort_by_key(Queue& queue, const View& keys, const View& values,
                           const View& sorted_keys, const View& sorted_values,
                           const SortOptions& options = {});

}  // namespace weft
