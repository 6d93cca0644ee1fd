#pragma once

#include <string_view>

#include <weft/quantized.hpp>
#include <weft/queue.hpp>
#include <weft/view.hpp>

namespace weft {

struct GatherOptions {
  /// Whether the call waits for the device, to throw InvalidArgument if an index is out of range.
  /// Either way such an index gives a row of zeros, and all other rows are gathered.
  bool check_indices = true;
  /// By default, the first that suits.
  std::string_view variant{};
};

/// out[i..., j...] = table[indices[i...], j...], bit for bit, for any type and any strides. The
/// indices are i32, u32, i64 or u64, in any shape; `out` has that shape, followed by a row's.
WEFT_API Event gather(Queue& queue, const View& table, const View& indices, const View& out,
                      const GatherOptions& options = {});

/// The same from a quantised table, whose rows are dequantised to f32, f16 or bf16.
WEFT_API Event gather(Queue& queue, const QuantizedView& table, const View& indices,
                      const View& out, const GatherOptions& options = {});

}  // namespace weft
