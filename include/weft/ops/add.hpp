#pragma once

#include <string_view>

#include <weft/queue.hpp>
#include <weft/view.hpp>

namespace weft {

struct AddOptions {
  /// By default, the first that suits.
  std::string_view variant{};
};

/// sum = a + b, for views of one shape and one type. Integers wrap around.
/// `sum` may be `a` or `b`, but must not overlap them otherwise.
WEFT_API Event add(Queue& queue, const View& a, const View& b, const View& sum,
                   const AddOptions& options = {});

}  // namespace weft
