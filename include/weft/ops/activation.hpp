#pragma once

namespace weft {

/// What an operation may apply to each result before it stores it. `gelu` is the exact form, with
/// erf, and `gelu_tanh` its usual approximation. `silu` is x / (1 + exp(-x)). All keep a NaN.
enum class Activation { none, relu, gelu, silu, gelu_tanh };

}  // namespace weft
