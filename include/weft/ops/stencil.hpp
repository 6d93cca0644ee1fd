#pragma once

#include <string_view>

#include <weft/queue.hpp>
#include <weft/view.hpp>

namespace weft {

/// What a stencil finds beyond the ends of `a b c d`, however far it reaches.
enum class Border {
  zero,    ///< 0 0 | a b c d | 0 0
  clamp,   ///< a a | a b c d | d d
  mirror,  ///< c b | a b c d | c b
};

struct StencilOptions {
  Border border = Border::zero;
  /// Flips the filter about its centre, which makes the correlation a convolution.
  bool flip = false;
  /// By default, the first that suits.
  std::string_view variant{};
};

/// out[..., x] = the sum over k of filter[k] * in[..., x + k - size / 2], for a filter of any size.
/// One of two dimensions works likewise on the last two. `in` and `out` have one shape and must not
/// overlap. All three are f32 or f64, with any strides.
WEFT_API Event stencil(Queue& queue, const View& in, const View& filter, const View& out,
                       const StencilOptions& options = {});

}  // namespace weft
