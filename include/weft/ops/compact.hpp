#pragma once

#include <string_view>

#include <weft/queue.hpp>
#include <weft/view.hpp>

namespace weft {

struct CompactOptions {
  /// By default, the first that suits.
  std::string_view variant{};
};

/// Copies the values whose flags are not zero to the start of `kept`, in order, and writes their
/// number to `count`, one integer of 32 or 64 bits. `values`, `flags` and `kept` have one dimension
/// and any stride. The rest of `kept` stays as it is; if it is too short, it gets the first that
/// fit, and `count` still tells how many there are. The outputs must not overlap the inputs.
WEFT_API Event compact(Queue& queue, const View& values, const View& flags, const View& kept,
                       const View& count, const CompactOptions& options = {});

}  // namespace weft
