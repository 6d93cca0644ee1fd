#pragma once

#include <string_view>

#include <weft/queue.hpp>
#include <weft/view.hpp>

namespace weft {

struct ScatterAddOptions {
  /// Whether the call first waits for the device to check the indices. If one is out of range it
  /// throws InvalidArgument, and the target is unchanged. Unchecked, that row alone is left out.
  bool check_indices = true;
  /// By default, the first that suits.
  std::string_view variant{};
};

/// target[indices[i...], j...] += updates[i..., j...], for f32, f64 and integers of 32 and 64 bits,
/// under any strides. The indices are as for `gather`, and may repeat. The order in which floats
/// meet in a row, and so their rounding, can differ between runs, except in the variant "cpu".
WEFT_API Event scatter_add(Queue& queue, const View& updates, const View& indices,
                           const View& target, const ScatterAddOptions& options = {});

}  // namespace weft
