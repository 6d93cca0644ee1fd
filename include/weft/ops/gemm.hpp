#pragma once

#include <optional>
#include <string_view>

#include <weft/ops/activation.hpp>
#include <weft/quantized.hpp>
#include <weft/queue.hpp>
#include <weft/view.hpp>

namespace weft {

struct GemmOptions {
  double alpha = 1;
  double beta = 0;
  /// Broadcast to c's shape, so a vector of N gives each column a number. Its type mixes with
  /// the others' as theirs do.
  std::optional<View> bias{};
  Activation activation = Activation::none;
  /// Lets tensor cores multiply f32 matrices, whose entries they round to 11 significant bits.
  bool allow_tf32 = false;
  /// By default, the first that suits.
  std::string_view variant{};
};

/// c = activation(alpha * a * b + beta * c + bias), for any strides: a is MxK, b is KxN and c is
/// MxN. Dimensions before those two are a batch, and a's and b's are broadcast to c's.
///
/// All three are f16, bf16, f32 or f64. f32 may also stand beside f16 or bf16, which are summed in
/// f32: such activations are not rounded to the type of their weights.
/// As in BLAS, c is not read if beta is 0, nor are a and b if alpha is 0. c must overlap no input.
WEFT_API Event gemm(Queue& queue, const View& a, const View& b, const View& c,
                    const GemmOptions& options = {});

/// The same with quantised weights, whose blocks lie along K: `weights.transposed()` for the usual
/// NxK. a is f32, f16 or bf16, and b counts as what `dequantize` gives in that type, or in f32.
WEFT_API Event gemm(Queue& queue, const View& a, const QuantizedView& b, const View& c,
                    const GemmOptions& options = {});

}  // namespace weft
