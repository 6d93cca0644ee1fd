#pragma once

#include <string_view>

#include <weft/ops/random.hpp>

namespace weft {

struct SampleOptions {
  RandomSource source{};
  /// Divides the logits. With 0 the likeliest token is taken.
  double temperature = 1;
  /// Only so many of the likeliest tokens can be drawn. 0 is all of them.
  std::size_t top_k = 0;
  /// And of those, only the fewest whose probabilities add up to this share of theirs.
  double top_p = 1;
  /// By default, the first that suits.
  std::string_view variant{};
};

/// Draws an index along the last dimension of `logits`, by their softmax, for each index of the
/// others. `tokens` has the shape of those, and is of integers of 32 or 64 bits. A row with a NaN
/// gives the index of one.
WEFT_API Event sample(Queue& queue, const View& logits, const View& tokens,
                      const SampleOptions& options = {});

}  // namespace weft
