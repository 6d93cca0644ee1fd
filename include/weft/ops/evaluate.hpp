#pragma once

#include <string_view>

#include <weft/expression.hpp>
#include <weft/queue.hpp>

namespace weft {

struct EvaluateOptions {
  /// By default, the first that suits.
  std::string_view variant{};
};

/// y = expression, broadcast to y's shape and cast to its type, in one kernel. That is compiled
/// once for the expression's form and types, whatever its sizes, strides and numbers. One too large
/// for a kernel runs in several, with temporaries from the pool.
///
/// The expression may read `y` itself, but no other view that overlaps it.
WEFT_API Event evaluate(Queue& queue, const Expression& expression, const View& y,
                        const EvaluateOptions& options = {});

}  // namespace weft
