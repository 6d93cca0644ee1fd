#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include <weft/operator.hpp>
#include <weft/queue.hpp>
#include <weft/view.hpp>

namespace weft {

struct ScanOptions {
  Operator op = Operator::sum();
  /// Leaves each element out of its own result, so that the first is the operator's identity.
  bool exclusive = false;
  /// By default, the last.
  std::optional<std::size_t> axis{};
  /// By default, the first that suits. "kogge_stone" and "brent_kung" run anywhere.
  std::string_view variant{};
};

/// out[i] = in[0] op ... op in[i], along one axis of views of any strides. Both have one shape and
/// one type. f16 and bf16 are combined as f32. `out` may be `in` itself, but must not overlap it
/// otherwise. The same call gives the same bits on the same device.
WEFT_API Event scan(Queue& queue, const View& in, const View& out, const ScanOptions& options = {});

}  // namespace weft
