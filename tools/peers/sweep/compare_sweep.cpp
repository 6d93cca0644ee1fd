// A search for slow corners: calls of every operation, drawn from the ranges that programs use.
#include <fmt/format.h>

#include "draw.hpp"
#include "trial.hpp"

namespace peers {
namespace sweep {
namespace {

/// A shorter call mostly times the host.
constexpr Milliseconds shortest_counted{0.02};
constexpr std::size_t worst_shown = 10;
constexpr std::size_t shrink_on_cpu = 32;

std::vector<Family> all_families() {
  std::vector<Family> all;
  for (const auto some : {movement_families(), row_families(), product_families(), image_families(),
                          sparse_families(), fourier_families()})
    all.insert(all.end(), some.begin(), some.end());
  return all;
}

/// A call depends on the seed, its family and its number alone.
std::vector<Call> draw_calls(const Family& family, const Session& session) {
  std::vector<Call> calls;
  for (std::uint32_t number = 0; number < family.weight * session.sweep.draws; ++number) {
    std::vector<std::uint32_t> words{session.sweep.seed, number};
    words.insert(words.end(), family.name.begin(), family.name.end());
    std::seed_seq sequence(words.begin(), words.end());
    Draw draw{sequence, session.on_gpu() ? 1 : shrink_on_cpu};
    calls.push_back(family.draw(draw));
  }
  return calls;
}

void print_summary(std::vector<Outcome> outcomes, std::span<const Row> means) {
  std::ranges::sort(outcomes, {}, &Outcome::ratio);
  fmt::print("\nThe worst of the calls that take PyTorch {} us or more:\n",
             1e3 * shortest_counted.count());
  std::ranges::for_each(std::span{outcomes}.first(std::min(worst_shown, outcomes.size())),
                        print_outcome);
  print_heading();
  std::ranges::for_each(means, print_row);
  print_row({"the worst call", outcomes[0].ours, "PyTorch", outcomes[0].theirs, 0.5});
  print_row(mean_row("all calls", outcomes));
  std::erase_if(outcomes, [](const Outcome& outcome) { return outcome.is_composite; });
  if (!outcomes.empty()) print_row(mean_row("single PyTorch functions", outcomes, 1));
}

}  // namespace
}  // namespace sweep

std::vector<std::string> swept_operations() {
  std::vector<std::string> names;
  for (const sweep::Family& family : sweep::all_families()) names.emplace_back(family.name);
  return names;
}

void compare_sweep(Session& session) {
  using namespace sweep;
  const SweepChoice& choice = session.sweep;
  if (!session.peers.contains("PyTorch") && choice.operations.empty()) return;
  fmt::print("\nThe sweep of seed {}:\n", choice.seed);
  print_outcome_heading();
  std::vector<Outcome> all, counted;
  std::vector<Row> means;
  for (const Family& family : all_families()) {
    if (!choice.operations.empty() && std::ranges::count(choice.operations, family.name) == 0)
      continue;
    std::vector<Outcome> own = try_calls(session, draw_calls(family, session));
    all.insert(all.end(), own.begin(), own.end());
    std::erase_if(own, [](const Outcome& outcome) { return outcome.theirs < shortest_counted; });
    if (!own.empty()) means.push_back(mean_row(std::string{family.name}, own));
    counted.insert(counted.end(), own.begin(), own.end());
  }
  if (!counted.empty()) print_summary(std::move(counted), means);
  require_right(all);
}

}  // namespace peers
