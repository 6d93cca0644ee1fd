#pragma once

#include <string_view>

#include <weft/queue.hpp>
#include <weft/view.hpp>

namespace weft {

struct TransposeOptions {
  /// By default, the first that suits.
  std::string_view variant{};
};

/// to[..., j, i] = from[..., i, j], bit for bit, for views of one type and of any strides. The two
/// must not overlap. `View::transposed` does the same without moving anything.
WEFT_API Event transpose(Queue& queue, const View& from, const View& to,
                         const TransposeOptions& options = {});

}  // namespace weft
