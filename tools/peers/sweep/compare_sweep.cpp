// A search for slow corners: calls of every operation, drawn from the ranges that programs use, and
// checked against PyTorch and timed beside it.
#include <fmt/format.h>

#include <cstdio>

#include "../comparison.hpp"
#include "draw.hpp"

namespace peers {
namespace sweep {
namespace {

/// A shorter call mostly times the host.
constexpr Milliseconds shortest_counted{0.02};
constexpr Milliseconds burst_length{0.5};
constexpr std::size_t most_in_burst = 16;
/// So many calls have their programs built together, and so their arrays in memory.
constexpr std::size_t calls_at_once = 12;
constexpr std::size_t worst_shown = 10;
constexpr std::size_t shrink_on_cpu = 32;

struct Outcome {
  std::string call;
  bool is_composite;
  Milliseconds ours{}, theirs{};
  std::string flaw{};

  double ratio() const { return theirs / ours; }
};

std::vector<Family> all_families() {
  std::vector<Family> all;
  for (const auto some : {movement_families(), row_families(), product_families(), image_families(),
                          sparse_families()})
    all.insert(all.end(), some.begin(), some.end());
  return all;
}

/// A call depends on the seed, its family and its number alone.
Call draw_call(const Family& family, std::size_t number, const Session& session) {
  std::vector<std::uint32_t> words{session.sweep.seed, static_cast<std::uint32_t>(number)};
  words.insert(words.end(), family.name.begin(), family.name.end());
  std::seed_seq sequence(words.begin(), words.end());
  Draw draw{sequence, session.on_gpu() ? 1 : shrink_on_cpu};
  return family.draw(draw);
}

struct BoundCall {
  Call call;
  std::vector<weft::View> views{};
  Work work{};

  BoundCall(Call drawn, weft::Queue& queue) : call{std::move(drawn)} {
    for (const Array& array : call.arrays) views.push_back(array.make(queue, views.size()));
    work = call.bind(queue, views);
  }
};

Outcome race_call(Session& session, const BoundCall& bound) {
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
  const std::size_t repeats = std::clamp<std::size_t>(
      static_cast<std::size_t>(burst_length / burst(1)()), 1, most_in_burst);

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

void print_outcome(const Outcome& outcome) {
  fmt::print("{:>9.1f}{:>12.1f}{:>7.2f}  {}\n", 1e3 * outcome.ours.count(),
             1e3 * outcome.theirs.count(), outcome.ratio(), outcome.call);
  if (!outcome.flaw.empty()) fmt::print("WRONG: {}\n", outcome.flaw);
  std::fflush(stdout);
}

std::vector<Outcome> sweep_family(Session& session, const Family& family, std::size_t& wrong) {
  std::vector<Outcome> counted;
  const std::size_t count = family.weight * session.sweep.draws;
  for (std::size_t first = 0; first < count; first += calls_at_once) {
    std::vector<BoundCall> calls;
    for (std::size_t number = first; number < std::min(first + calls_at_once, count); ++number)
      calls.emplace_back(draw_call(family, number, session), session.queue);
    session.queue.prepare([&] {
      for (const BoundCall& bound : calls) bound.work();
    });
    for (const BoundCall& bound : calls) {
      const Outcome outcome = race_call(session, bound);
      print_outcome(outcome);
      if (!outcome.flaw.empty()) ++wrong;
      if (outcome.theirs >= shortest_counted) counted.push_back(outcome);
    }
  }
  return counted;
}

Row mean_row(const std::string& name, std::span<const Outcome> outcomes) {
  GeometricMean mean;
  for (const Outcome& outcome : outcomes) mean.add(outcome.ours, outcome.theirs);
  return mean.row(fmt::format("sweep, {} of {}", outcomes.size(), name), "PyTorch");
}

void print_summary(std::vector<Outcome> outcomes, std::span<const Row> means) {
  std::ranges::sort(outcomes, {}, &Outcome::ratio);
  fmt::print("\nThe worst of the calls that take PyTorch {} us or more:\n",
             1e3 * shortest_counted.count());
  std::ranges::for_each(std::span{outcomes}.first(std::min(worst_shown, outcomes.size())),
                        print_outcome);
  print_heading();
  std::ranges::for_each(means, print_row);
  print_row({"sweep, the worst", outcomes[0].ours, "PyTorch", outcomes[0].theirs, 0.5});
  print_row(mean_row("any kind", outcomes));
  std::erase_if(outcomes, [](const Outcome& outcome) { return outcome.is_composite; });
  if (outcomes.empty()) return;
  Row plain = mean_row("one PyTorch function", outcomes);
  plain.target = 1;
  print_row(plain);
}

}  // namespace
}  // namespace sweep

std::vector<std::string> swept_operations() {
  std::vector<std::string> names;
  for (const sweep::Family& family : sweep::all_families()) names.emplace_back(family.name);
  return names;
}

void compare_sweep(Session& session) {
  const SweepChoice& choice = session.sweep;
  if (!session.peers.contains("PyTorch") && choice.operations.empty()) return;
  fmt::print("\nThe sweep of seed {}:\n  Weft us  PyTorch us  ratio\n", choice.seed);
  std::vector<sweep::Outcome> outcomes;
  std::vector<Row> means;
  std::size_t wrong = 0;
  for (const sweep::Family& family : sweep::all_families()) {
    if (!choice.operations.empty() && std::ranges::count(choice.operations, family.name) == 0)
      continue;
    const std::vector<sweep::Outcome> counted = sweep::sweep_family(session, family, wrong);
    if (!counted.empty()) means.push_back(sweep::mean_row(std::string{family.name}, counted));
    outcomes.insert(outcomes.end(), counted.begin(), counted.end());
  }
  if (!outcomes.empty()) sweep::print_summary(std::move(outcomes), means);
  if (wrong > 0) throw std::runtime_error{fmt::format("{} calls disagree with PyTorch", wrong)};
}

}  // namespace peers
