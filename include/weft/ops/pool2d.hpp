#pragma once

#include <string_view>

#include <weft/image_batch.hpp>
#include <weft/queue.hpp>

namespace weft {

enum class Pooling { max, average };

struct Pool2dOptions {
  /// 0 stands for the image's own size, so by default the pooling is global.
  Size2d window = 0;
  /// 0 stands for the window's size.
  Size2d stride = 0;
  /// On each side of the image, and less than the window. It is never a maximum.
  Size2d padding = 0;
  /// Whether an average takes the padding as zeros, or is over the image's own pixels alone.
  bool counts_padding = true;
  /// By default, the first that suits.
  std::string_view variant{};
};

/// The maximum or the average of each window of each channel. The input is NxCxHxW, and the output
/// has the shape that `pool2d_shape` gives. Both have one type, f16, bf16, f32 or f64, and any
/// strides, and must not overlap. A window that holds a NaN gives NaN.
WEFT_API Event pool2d(Queue& queue, Pooling pooling, const View& input, const View& output,
                      const Pool2dOptions& options = {});

/// The shape of the output, NxCxPxQ. Throws InvalidArgument if there can be none.
WEFT_API Shape pool2d_shape(const Shape& input, const Pool2dOptions& options = {});

}  // namespace weft
