#pragma once

#include <string_view>

#include <weft/queue.hpp>
#include <weft/view.hpp>

namespace weft {

struct CopyOptions {
  /// By default, the first that suits.
  std::string_view variant{};
};

/// to = from, bit for bit, for views of one shape and one type and of any strides.
WEFT_API Event copy(Queue& queue, const View& from, const View& to,
                    const CopyOptions& options = {});

/// The view itself if it is row-major with no gaps. Otherwise such a copy, in a buffer from
/// `Queue::allocate`. The copy is only enqueued: `Queue::mark` gives an event for it.
[[nodiscard]] WEFT_API View contiguous(Queue& queue, const View& view);

/// The same elements, in row-major order, under another shape with as many. It shares the view's
/// memory if strides can say that, and otherwise copies as `contiguous` does.
[[nodiscard]] WEFT_API View reshape(Queue& queue, const View& view, const Shape& shape);

}  // namespace weft
