#include "trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace peers::sweep {
namespace {

/// So many calls have their programs built together, and so their arrays in memory.
constexpr std::size_t calls_at_once = 16;

struct BoundCall {
  const Call& call;
  std::vector<weft::View> views{};
  Work work{};

  BoundCall(const Call& described, weft::Queue& queue) : call{described} {
    for (const Array& array : call.arrays) views.push_back(array.make(queue, views.size()));
    work = call.bind(queue, views);
  }
};

Outcome try_call(Session& session, const BoundCall& bound, Milliseconds length) {
  weft::Queue& queue = session.queue;
  const auto burst = [&](std::size_t repeats) {
    return timed([&, repeats] {
      for (std::size_t i = 0; i < repeats; ++i) bound.work();
      queue.finish();
    });
  };
  const std::vector<std::size_t> places = sample_indices(bound.views.back().layout().count());
  bound.work();
  const std::vector<double> ours = read_at(queue, bound.views.back(), places);
  const auto repeats = static_cast<std::size_t>(std::ceil(length / burst(1)()));

  Outcome outcome{to_string(bound.call), bound.call.is_composite};
  Race race;
  race.enter_checked("Weft", {.run = burst(repeats)});
  if (const auto peer = session.peers.find("PyTorch"); peer != session.peers.end()) {
    const Contender theirs = peer->second->prepare(bound.call.job(repeats)).value();
    outcome.flaw = bound.call.flaw_in({places, ours, theirs.read(places)});
    race.enter_checked("PyTorch", theirs);
  }
  auto times = race.run(session.rounds);
  outcome.ours = times["Weft"] / repeats;
  outcome.theirs = times["PyTorch"] / repeats;
  return outcome;
}

}  // namespace

void print_outcome_heading() {
  fmt::print("{:>9}{:>12}{:>7}\n", "Weft us", "PyTorch us", "ratio");
}

void print_outcome(const Outcome& outcome) {
  if (outcome.theirs == Milliseconds{}) {
    fmt::print("{:>9.1f}{:>19}  {}\n", 1e3 * outcome.ours.count(), "unchecked", outcome.call);
    return;
  }
  fmt::print("{:>9.1f}{:>12.1f}{:>7.2f}  {}\n", 1e3 * outcome.ours.count(),
             1e3 * outcome.theirs.count(), outcome.ratio(), outcome.call);
  if (!outcome.flaw.empty()) fmt::print("WRONG: {}\n", outcome.flaw);
  std::fflush(stdout);
}

std::vector<Outcome> try_calls(Session& session, std::span<const Call> calls, Milliseconds burst) {
  std::vector<Outcome> outcomes;
  for (std::size_t first = 0; first < calls.size(); first += calls_at_once) {
    std::vector<BoundCall> some;
    for (const Call& call : calls.subspan(first, std::min(calls_at_once, calls.size() - first)))
      some.emplace_back(call, session.queue);
    session.queue.prepare([&] {
      for (const BoundCall& bound : some) bound.work();
    });
    for (const BoundCall& bound : some)
      print_outcome(outcomes.emplace_back(try_call(session, bound, burst)));
  }
  return outcomes;
}

Row mean_row(const std::string& job, std::span<const Outcome> outcomes,
             std::optional<double> target) {
  GeometricMean mean;
  for (const Outcome& outcome : outcomes) mean.add(outcome.ours, outcome.theirs);
  return mean.row(fmt::format("{}, mean of {}", job, outcomes.size()), "PyTorch", target);
}

void require_right(std::span<const Outcome> outcomes) {
  for (const Outcome& outcome : outcomes) {
    if (!outcome.flaw.empty())
      throw std::runtime_error{outcome.call + " is wrong: " + outcome.flaw};
  }
}

}  // namespace peers::sweep
