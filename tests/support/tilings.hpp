#pragma once

#include <set>
#include <utility>

#include "dispatch/plan_cache.hpp"

namespace weft::test {

/// The settings that name each tiling that a variant has for a problem. None if it has no choice.
inline std::set<Settings> tilings_of(const Queue& queue, const dispatch::Variant& variant,
                                     const dispatch::Problem& problem) {
  const auto sizes_with = [&](const Settings& settings) {
    auto tunables = dispatch::tunables_of(queue, variant, problem, settings);
    std::erase_if(tunables, [](const dispatch::Tunable& tunable) {
      return !tunable.name.starts_with("tile_") && !tunable.name.starts_with("halo_") &&
             !tunable.name.starts_with("shallow_");
    });
    return tunables;
  };
  std::set<Settings> wishes{{}};
  for (const dispatch::Tunable& size : sizes_with({})) {
    for (Settings wish : std::exchange(wishes, {})) {
      for (const std::int64_t value : size.candidates) {
        wish[size.name] = value;
        wishes.insert(wish);
      }
    }
  }
  std::set<Settings> tilings;
  for (const Settings& wish : wishes) {
    Settings tiling;
    for (const dispatch::Tunable& size : sizes_with(wish)) tiling[size.name] = size.value;
    if (!tiling.empty()) tilings.insert(tiling);
  }
  return tilings;
}

}  // namespace weft::test
