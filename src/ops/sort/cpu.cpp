#include <algorithm>

#include "base/checked.hpp"
#include "ops/sort/sort.hpp"

namespace weft::ops::sort {
namespace {

/// Fewer keys than this are not worth waking a core for.
constexpr std::size_t min_share = 1 << 15;
constexpr std::size_t max_share = std::size_t{1} << 31;
/// What one core's caches can be trusted to keep from one pass to the next.
constexpr std::size_t cached_bytes_a_core = 2 << 20;

dispatch::Plan plan_cpu(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const Sorting sorting{problem};
  const std::size_t pair_bytes = sorting.pair_bytes();
  std::vector<Define> defines = sorting.defines();
  defines.emplace_back("LINE", planner.tunable("line", pair_bytes > 8 ? 16 : 32, {16, 32, 64}));

  dispatch::Plan plan;
  const auto add_step = [&](std::size_t groups, dispatch::KernelCall kernel) {
    plan.steps.push_back({.file = "ops/sort/cpu.cl",
                          .defines = defines,
                          .kernel = std::move(kernel),
                          .geometry = GridBlock{Grid{groups}, Block{1}}});
  };
  if (sorting.count < 2 * min_share) {
    add_step(1, kernels::sort_in_cache{.from = sorting.input.parameters(),
                                       .spare = sorting.add_spare(plan).parameters(),
                                       .to = sorting.output.parameters(),
                                       .count = sorting.count,
                                       .order = sorting.order});
    return plan;
  }

  const std::size_t cores = std::min(planner.limits.compute_units, sorting.count / min_share);
  const std::size_t share = std::min(base::ceil_div(sorting.count, cores), max_share);
  const std::size_t shares = base::ceil_div(sorting.count, share);
  const int streams = share * pair_bytes > cached_bytes_a_core ? 1 : 0;
  const auto counts = plan.add_scratch(4 * digit_count * shares);
  for (const Pass& pass : sorting.add_passes(plan)) {
    add_step(shares, kernels::count_shares{.from = pass.from.parameters(),
                                           .count = sorting.count,
                                           .share = share,
                                           .pass = pass.number,
                                           .order = sorting.order,
                                           .counts = counts});
    add_step(shares, kernels::scatter_shares{.from = pass.from.parameters(),
                                             .to = pass.to.parameters(),
                                             .count = sorting.count,
                                             .share = share,
                                             .pass = pass.number,
                                             .order = sorting.order,
                                             .counts = counts,
                                             .streams = streams});
  }
  return plan;
}

}  // namespace

constinit const dispatch::Variant cpu_variant{"cpu", dispatch::needs_cpu, plan_cpu};

}  // namespace weft::ops::sort
