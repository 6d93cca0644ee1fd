#pragma once

#include <string_view>

#include <weft/queue.hpp>
#include <weft/view.hpp>

namespace weft {

struct ScatterOptions {
  /// The dimension of `target` that the indices count along.
  std::size_t axis = 0;
  /// Whether the call first waits for the device to check the indices. If one is out of range it
  /// throws InvalidArgument, and the target is unchanged. Unchecked, that row alone is left out.
  bool check_indices = true;
  /// By default, the first that suits.
  std::string_view variant{};
};

/// target[h..., indices[i...], j...] = updates[h..., i..., j...], bit for bit, where h... are the
/// dimensions before the axis. The indices are as for `gather`. If one repeats, each element of its
/// row comes from any of those updates.
WEFT_API Event scatter(Queue& queue, const View& updates, const View& indices, const View& target,
                       const ScatterOptions& options = {});

}  // namespace weft
