#pragma once

#include <optional>
#include <string_view>

#include <weft/image_batch.hpp>
#include <weft/ops/activation.hpp>
#include <weft/queue.hpp>

namespace weft {

struct Conv2dOptions {
  Size2d stride = 1;
  /// Zeros on each side of the image.
  Size2d padding = 0;
  /// The distance between the pixels that a filter meets.
  Size2d dilation = 1;
  /// Channels and filters are cut into this many groups, and a filter sees only its own group's
  /// channels. With as many groups as channels, the convolution is depthwise.
  std::size_t groups = 1;
  /// A number for each filter, added before the activation.
  std::optional<View> bias{};
  Activation activation = Activation::none;
  /// By default, the first that suits.
  std::string_view variant{};
  /// Of the output's shape, with any strides, and added before the activation. It may be the very
  /// same view as the output.
  std::optional<View> residual{};
};

/// Slides filters over images, without flipping them, as neural networks do. The input is NxCxHxW,
/// the weights are Kx(C/groups)xRxS, and the output has the shape that `conv2d_shape` gives. All
/// have one type, f16, bf16, f32 or f64, and any strides; sums are in f32, or f64 for that type.
/// The output must not overlap the others, unless it is the residual.
WEFT_API Event conv2d(Queue& queue, const View& input, const View& weights, const View& output,
                      const Conv2dOptions& options = {});

/// The shape of the output, NxKxPxQ. Throws InvalidArgument if there can be none.
WEFT_API Shape conv2d_shape(const Shape& input, const Shape& weights,
                            const Conv2dOptions& options = {});

}  // namespace weft
