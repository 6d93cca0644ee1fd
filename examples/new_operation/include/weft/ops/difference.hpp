#pragma once

#include <weft/queue.hpp>
#include <weft/view.hpp>

namespace weft {

/// y[i] = x[i + 1] - x[i], for vectors of f32. `y` is one shorter than `x`, and must not overlap
/// it.
WEFT_API Event difference(Queue& queue, const View& x, const View& y);

}  // namespace weft
