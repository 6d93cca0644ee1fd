#pragma once

#include <optional>
#include <string_view>

#include <weft/queue.hpp>
#include <weft/view.hpp>

namespace weft {

/// Which columns of a head turn together.
enum class RopePairing {
  /// i and i + rotary_dim / 2, as in GPT-NeoX and Hugging Face's Llama.
  halves,
  /// 2i and 2i + 1, as in GPT-J and GGUF's Llama.
  interleaved,
};

struct RopeOptions {
  RopePairing pairing = RopePairing::halves;
  /// For each position, pair i turns by base^(-2i / rotary_dim) radians.
  double base = 10000;
  /// Takes the place of those: rotary_dim / 2 numbers in f32, as for a stretched context.
  std::optional<View> frequencies{};
  /// The columns that turn, an even number. The rest are copied. 0 is all of them.
  std::size_t rotary_dim = 0;
  /// By default, the first that suits.
  std::string_view variant{};
};

/// Rotary position embedding along the last dimension of `x`, in any floating type. `positions` are
/// integers of 32 or 64 bits, and broadcast to the other dimensions. `y` may be `x`.
WEFT_API Event rope(Queue& queue, const View& x, const View& positions, const View& y,
                    const RopeOptions& options = {});

}  // namespace weft
