#pragma once

#include <optional>
#include <string_view>

#include <weft/queue.hpp>
#include <weft/view.hpp>

namespace weft {

struct AttentionOptions {
  /// Whether query i of N sees only keys 0 to i + M - N of M: the last query sees them all.
  bool causal = false;
  /// A positive number. By default, 1 / sqrt(D).
  std::optional<double> scale{};
  /// By default, the first that suits.
  std::string_view variant{};
};

/// out = softmax(scale * q * k') * v for each head, in memory that is linear in the lengths.
///
/// q and out are BxHxNxD, and k and v are BxGxMxD, with any strides and D up to 256. G divides H,
/// and query head h uses key head h / (H / G). All four are f32, f16 or bf16 alike; sums are in
/// f32. A query that sees no key gives zeros. out must not overlap the others.
WEFT_API Event attention(Queue& queue, const View& q, const View& k, const View& v, const View& out,
                         const AttentionOptions& options = {});

}  // namespace weft
