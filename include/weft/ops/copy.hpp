#pragma once

#include <string_view>

#include <weft/queue.hpp>
#include <weft/view.hpp>

namespace weft {

struct CopyOptions {
  /// By default, the fastest for the device and the problem.
  std::string_view variant{};
};

/// to = from, bit for bit, for views of one shape and one type and of any strides.
WEFT_API Event copy(Queue& queue, const View& from, const View& to,
                    const CopyOptions& options = {});

}  // namespace weft
