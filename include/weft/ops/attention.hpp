#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include <weft/queue.hpp>
#include <weft/view.hpp>

namespace weft {

/// Query i of N stands at position i + M - N of the M keys, so the last query is at the last key.
/// It sees the keys that all of these options allow.
struct AttentionOptions {
  /// Whether a query sees no key after its own position.
  bool causal = false;
  /// A positive number. By default, 1 / sqrt(D).
  std::optional<double> scale{};
  /// By default, the first that suits.
  std::string_view variant{};
  /// Of u8, and broadcast to BxHxNxM. A query sees only the keys where it is not zero.
  std::optional<View> mask{};
  /// Of f32 or q's type, and broadcast to BxHxNxM. It is added to the scaled scores, and -inf hides
  /// a key.
  std::optional<View> bias{};
  /// A query sees only the keys that are less than this far from its position. With `causal`, those
  /// are the last `window` up to and including its own.
  std::optional<std::size_t> window{};
  /// Each sequence's own M: B integers of 32 or 64 bits, or one for all, clamped to 0 to M. What
  /// lies past a length never reaches the result.
  std::optional<View> key_lengths{};
  /// Likewise each sequence's own N. The rows of out past a length are zeros.
  std::optional<View> query_lengths{};
};

/// out = softmax(scale * q * k' + bias) * v for each head, in memory that is linear in the lengths.
///
/// q and out are BxHxNxD, and k and v are BxGxMxD, with any strides and D up to 256. G divides H,
/// and query head h uses key head h / (H / G). All four are f32, f16 or bf16 alike, or else q and
/// out are f32 over k and v of one of the others; sums are in f32. A query that sees no key gives
/// zeros. out must not overlap the others.
WEFT_API Event attention(Queue& queue, const View& q, const View& k, const View& v, const View& out,
                         const AttentionOptions& options = {});

}  // namespace weft
