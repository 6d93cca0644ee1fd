#pragma once

#include <string_view>

#include <weft/quantized.hpp>
#include <weft/queue.hpp>

namespace weft {

struct QuantizeOptions {
  /// By default, the first that suits.
  std::string_view variant{};
};

/// Rounds f32, f16 or bf16 numbers with any strides to q8_0 or q4_0 weights of the same shape, as
/// GGUF's own tools do. A block with a NaN, or whose scale is beyond f16, comes back as NaNs or
/// infinities.
WEFT_API Event quantize(Queue& queue, const View& from, const QuantizedView& to,
                        const QuantizeOptions& options = {});

/// The numbers that the weights stand for, as f32, f16 or bf16 with any strides.
WEFT_API Event dequantize(Queue& queue, const QuantizedView& from, const View& to,
                          const QuantizeOptions& options = {});

}  // namespace weft
