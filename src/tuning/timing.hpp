#pragma once

#include <cstddef>
#include <functional>

namespace weft::tuning {

/// Runs a candidate once, and gives the milliseconds that it took.
using Timer = std::function<double()>;

struct PairedTiming {
  /// The challenger's time over the holder's: the median of the rounds.
  double ratio = 1;
  double challenger_ms = 0;
  /// Whether the challenger was faster, by more than chance would explain.
  bool is_won = false;
};

struct Rounds {
  std::size_t least;
  std::size_t most;
};
inline constexpr Rounds brief{1, 25};
/// Tells a few percent from a noise of ten.
inline constexpr Rounds thorough{15, 151};

/// Times two candidates turn by turn, so that a machine whose speed drifts treats both alike. It
/// ends early once the outcome is plain, or after some seconds.
PairedTiming time_in_pairs(const Timer& challenger, const Timer& holder, Rounds rounds = brief);

/// The milliseconds that a call takes on the host's clock. Never 0.
double time_ms(const std::function<void()>& call);

/// The median of as many runs as take a few milliseconds.
double sample_ms(const Timer& timer);

}  // namespace weft::tuning
