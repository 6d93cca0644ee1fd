#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <weft/queue.hpp>

#include "tuning/explorer.hpp"
#include "tuning/store.hpp"
#include "tuning/timing.hpp"

namespace weft::tuning {

/// A candidate, built.
struct Runner {
  /// Runs it on fresh data and says what is wrong with the result; empty if nothing.
  std::function<std::string()> check;
  Timer time;
};

/// What a search needs to know of a suite's variant or a user's kernel.
struct Subject {
  Key key{};
  Identity where{};
  /// All else that timings and verdicts depend on, such as the exact sizes.
  std::string circumstances{};

  Resolve resolve{};
  /// Throws BuildError, or InvalidArgument if the built kernel cannot be launched.
  std::function<Runner(const Settings&)> build{};
  /// With these, candidates are compiled side by side before their turns. `compile` does for the
  /// queue what `build` would need a compiler for, on any thread, and runs nothing.
  std::optional<Queue> queue{};
  std::function<void(const Settings&)> compile{};
  /// Fills in the settings and the tiling that are to be kept for a winner.
  std::function<void(const Settings&, Record&)> describe{};

  /// It has to work.
  Settings start{};
  /// What would be used without this search. Nothing is kept before these have had their turn.
  std::vector<Settings> incumbents{};
};

Result search(const Subject& subject, const Options& options, const Store& store);

}  // namespace weft::tuning
