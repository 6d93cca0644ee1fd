#pragma once

#include <string_view>

#include <weft/queue.hpp>
#include <weft/view.hpp>

namespace weft {

/// Which direction divides by n, the product of the transformed lengths. The names are NumPy's.
enum class FftNorm {
  backward,  ///< The inverse does.
  ortho,     ///< Both divide by its square root.
  forward,   ///< The forward transform does.
};

struct FftOptions {
  /// The dimensions to transform, such as `{0, 1}`; the rest are a batch. By default it is the
  /// last, not counting that of the pairs. A real transform halves the one that is listed last.
  Shape axes{};
  FftNorm norm = FftNorm::backward;
  /// By default, the first that suits.
  std::string_view variant{};
};

/// The discrete Fourier transform, y[k] = the sum over j of x[j] exp(-2 pi i j k / n), for any n up
/// to 2^30. Complex numbers are pairs of f32 or f64 in a last dimension of size 2, the real part
/// first, as in std::complex. `x` and `y` have one shape and any strides, and `y` may be `x`.
WEFT_API Event fft(Queue& queue, const View& x, const View& y, const FftOptions& options = {});

/// Its inverse, with exp(+2 pi i j k / n).
WEFT_API Event ifft(Queue& queue, const View& x, const View& y, const FftOptions& options = {});

/// The transform of a real `x`. Along the halved axis, `y` has only the first n / 2 + 1 of the n
/// complex results, since the rest are their conjugates.
WEFT_API Event rfft(Queue& queue, const View& x, const View& y, const FftOptions& options = {});

/// Its inverse, from n / 2 + 1 complex numbers in `x` to n real ones in `y`, whose shape tells n.
/// As in NumPy, the imaginary parts that a real signal's spectrum cannot have are ignored.
WEFT_API Event irfft(Queue& queue, const View& x, const View& y, const FftOptions& options = {});

}  // namespace weft
