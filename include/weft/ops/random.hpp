#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <weft/queue.hpp>
#include <weft/view.hpp>

namespace weft {

enum class Distribution {
  /// Floats from 0 up to, but not including, 1.
  uniform,
  /// Floats with a mean of 0 and a standard deviation of 1.
  normal,
  integer,
};

/// Which of Philox4x32-10's sequences to draw from. The same one gives the same numbers again.
struct RandomSource {
  std::uint64_t seed = 0;
  /// Each is independent of the others.
  std::uint64_t stream = 0;
  /// One i32 or u32 on the device, which is added to `stream`. A loop can then count there.
  std::optional<View> step{};
};

struct RandomOptions {
  RandomSource source{};
  /// By default `integer` for a view of integers, and else `uniform`.
  std::optional<Distribution> distribution{};
  /// Integers are from `low` up to, but not including, `high`. Without that they are any of the
  /// type's.
  std::int64_t low = 0;
  std::optional<std::int64_t> high{};
  /// The number of the sequence's first block to use.
  std::uint64_t first_block = 0;
  /// By default, the first that suits.
  std::string_view variant{};
};

/// Fills a view of any type, in row-major order whatever its strides. Uniform numbers and integers
/// have the same bits on every device, and normal ones differ by their rounding.
WEFT_API Event random(Queue& queue, const View& out, const RandomOptions& options = {});

}  // namespace weft
