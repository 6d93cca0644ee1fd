#include "profile/probe.hpp"

#include <algorithm>
#include <cmath>

namespace weft::profile {
namespace {

/// Long enough that a launch's own cost is about a hundredth of it.
constexpr double run_seconds = 0.002;
constexpr int sweeps = 3;
/// A clock or a sleeping core takes this long to come up to speed.
constexpr double wake_seconds = 0.05;

/// Runs a probe, with more rounds each time, until a run is long enough. Gives that run's seconds.
double sample(BenchContext& bench, Probe& probe) {
  while (true) {
    const double seconds = bench.seconds([&] { probe.run(probe.rounds); });
    *probe.roof = std::max(*probe.roof, probe.amount * probe.rounds / seconds / 1e9);
    if (seconds > run_seconds / 2 || probe.rounds == probe.max_rounds) return seconds;
    probe.rounds = static_cast<Word>(
        std::min<double>(std::ceil(probe.rounds * run_seconds / seconds), probe.max_rounds));
  }
}

}  // namespace

void run_probes(BenchContext& bench, std::span<Probe> probes) {
  for (Probe& probe : probes) probe.check(1);  // Some drivers compile at the first launch.
  for (double spent = 0; spent < wake_seconds;) spent += sample(bench, probes.front());
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (Probe& probe : probes) {
      // A second run finds the caches warm. They make no difference to a long one.
      if (sample(bench, probe) < 2 * run_seconds) sample(bench, probe);
    }
  }
  for (Probe& probe : probes) {
    if (probe.rounds > 1) probe.check(probe.rounds);
  }
}

}  // namespace weft::profile
