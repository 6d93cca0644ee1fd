// The two variants that move the keys in tiles, by tile.cl.
#include <algorithm>
#include <bit>

#include "base/checked.hpp"
#include "ops/common/nvidia/nvidia.hpp"
#include "ops/common/tilings.hpp"
#include "ops/sort/sort.hpp"

namespace weft::ops::sort {
namespace {

/// With 32-bit indices. It leaves the top bit free, and room for the padding of the last tile.
constexpr std::size_t max_narrow_count = (std::size_t{1} << 31) - (1 << 17);

bool is_general(const Sorting& sorting) {
  return !sorting.is_packed() || sorting.count > max_narrow_count;
}

/// Nearly as many keys as 256 work-items can have in 48 KiB. The larger a tile, the longer the
/// stretches that it writes, and nothing else decides the speed as much.
std::size_t default_each(const Sorting& sorting) {
  return std::max(sorting.key_bytes, sorting.value_bytes) == 8 ? 20 : 32;
}

/// One of the files that include tile.cl, as built for a problem.
struct Tiling {
  const Sorting& sorting;
  std::string_view file;
  std::size_t items;
  std::size_t each;
  std::vector<Define> other_defines{};

  std::size_t tile() const { return items * each; }
  std::size_t tiles() const { return base::ceil_div(sorting.count, tile()); }
  std::size_t index_bytes() const { return is_general(sorting) ? 8 : 4; }

  /// The Room, three tables of the digits, and what a driver may add.
  std::size_t local_bytes() const {
    constexpr std::size_t team = 16;
    const std::size_t counters = 4 * (base::ceil_div(items, team) * (digit_count + 1) + items);
    const std::size_t pairs = tile() * std::max(sorting.key_bytes, sorting.value_bytes);
    return std::max(counters, pairs) + digit_count * (4 + 2 * index_bytes()) + 128;
  }

  dispatch::Step step(std::size_t groups, dispatch::KernelCall kernel) const {
    std::vector<Define> defines = sorting.defines();
    defines.insert(defines.end(),
                   {{"ITEMS", items}, {"EACH", each}, {"GENERAL", is_general(sorting) ? 1 : 0}});
    defines.insert(defines.end(), other_defines.begin(), other_defines.end());
    return {.file = std::string{file},
            .defines = std::move(defines),
            .kernel = std::move(kernel),
            .geometry = GridBlock{Grid{groups, sorting.rows}, Block{items, 1}}};
  }

  /// Padding takes as long as keys do, so a few keys get a smaller tile.
  dispatch::Plan plan_one_tile() const {
    Tiling fitted = *this;
    for (const std::size_t fewer : {std::size_t{16}, std::size_t{8}}) {
      if (sorting.count <= items * fewer) fitted.each = std::min(each, fewer);
    }
    dispatch::Step only = fitted.step(1, kernels::sort_one_tile{.from = sorting.input.parameters(),
                                                                .to = sorting.output.parameters(),
                                                                .count = sorting.count,
                                                                .order = sorting.order});
    only.file = "ops/sort/one_tile.cl";
    return {{std::move(only)}};
  }
};

std::string why_not_nvidia(const dispatch::Problem& problem, const DeviceInfo& device) {
  if (is_general(Sorting{problem})) return "it takes packed views of fewer than 2^31 - 2^17 keys";
  if (!device.has_forward_progress) return "it needs a device on which groups may wait for others";
  return nvidia::needs_volta(problem, device);
}

dispatch::Plan plan_nvidia(const dispatch::Problem& problem, dispatch::Planner& planner) {
  constexpr std::size_t counting_items = 512, counting_loads = 8, counting_groups_a_unit = 4;
  const Sorting sorting{problem};
  Tiling tiling{
      sorting,
      "ops/sort/nvidia.cl",
      planner.tunable("items", 256, {256, 512}),
      planner.tunable("each", default_each(sorting), {8, 16, 20, 24, 32}),
      {{"WEFT_USE_PTX"}, {"LOOK_BACK", planner.tunable("look_back", 4, {1, 2, 4, 8, 16})}}};
  if (tiling.tiles() == 1) return tiling.plan_one_tile();

  dispatch::Plan plan;
  const auto ledger = plan.add_zeroed_scratch(sorting.rows * 4 * digit_count *
                                              (sorting.key_bytes + 1 + tiling.tiles()));
  dispatch::Step counting =
      tiling.step(1, kernels::count_all_digits{.from = sorting.input.parameters(),
                                               .count = sorting.count,
                                               .order = sorting.order,
                                               .ledger_words = ledger});
  counting.geometry = GridBlock{
      Grid{std::min(
               base::ceil_div(sorting.count, counting_items * counting_loads),
               base::ceil_div(counting_groups_a_unit * planner.limits.compute_units, sorting.rows)),
           sorting.rows},
      Block{counting_items, 1}};
  plan.steps.push_back(std::move(counting));
  for (const Pass& pass : sorting.add_passes(plan)) {
    plan.steps.push_back(
        tiling.step(tiling.tiles(), kernels::sweep_tiles{.from = pass.from.parameters(),
                                                         .to = pass.to.parameters(),
                                                         .count = sorting.count,
                                                         .pass = pass.number,
                                                         .from_order = pass.from_order,
                                                         .to_order = pass.to_order,
                                                         .ledger_words = ledger}));
  }
  return plan;
}

/// For each of its keys a work-item holds a rank, an address and the code. Then any value and its
/// place take over from the code.
std::size_t tile_registers(const Sorting& sorting, std::size_t each) {
  constexpr std::size_t ranking = 24;
  const std::size_t code = base::ceil_div(sorting.key_bytes, 4);
  const std::size_t value_and_place =
      base::ceil_div(sorting.value_bytes, 4) + (is_general(sorting) ? 2 : 1);
  return each * (2 + std::max(code, value_and_place)) + ranking + bookkeeping_registers;
}

Tiling choose_portable_tiling(const Sorting& sorting, dispatch::Planner& planner) {
  const geometry::DeviceLimits& limits = planner.limits;
  const std::size_t items =
      planner.tunable("items", limits.is_cpu ? 64 : 256, {1, 32, 64, 128, 256, 512});
  const std::initializer_list<std::int64_t> key_counts{4, 8, 12, 16, 20, 24, 32};
  const std::size_t fitting = fit_to_registers(
      limits.is_cpu ? 4 : default_each(sorting), key_counts,
      [&](std::size_t keys) { return tile_registers(sorting, keys); }, planner);
  const std::size_t each = planner.tunable("each", fitting, key_counts);
  Tiling tiling{sorting, "ops/sort/portable.cl",
                std::min(items, std::bit_floor(limits.max_group_items)), each};
  // The counters take as much room as 16 keys a work-item do, so fewer keys would save none.
  while (tiling.local_bytes() > limits.local_memory_bytes && tiling.each > 16) tiling.each -= 4;
  while (tiling.local_bytes() > limits.local_memory_bytes && tiling.items > 1) tiling.items /= 2;
  return tiling;
}

dispatch::Plan plan_portable(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const Sorting sorting{problem};
  const Tiling tiling = choose_portable_tiling(sorting, planner);
  if (tiling.tiles() == 1) return tiling.plan_one_tile();

  // Each run has a column of counts, and those of a large sort stay within a 32nd of its data.
  const std::size_t column_bytes = digit_count * tiling.index_bytes();
  std::size_t most_runs =
      std::max<std::size_t>(sorting.count * sorting.pair_bytes() / (32 * column_bytes), 8);
  // A GPU is faster with longer runs. On a CPU they gain nothing, and llvmpipe breaks off a
  // kernel's loops after 65535 rounds.
  if (!planner.limits.is_cpu) {
    const std::size_t runs_a_unit = planner.tunable("runs_a_unit", 12, {4, 6, 12, 24, 48});
    most_runs = std::min(most_runs,
                         base::ceil_div(planner.limits.compute_units * runs_a_unit, sorting.rows));
  }
  const std::size_t run_tiles =
      std::min(base::ceil_div(tiling.tiles(), most_runs), max_narrow_count / tiling.tile());
  const std::size_t run = run_tiles * tiling.tile();
  const std::size_t runs = base::ceil_div(sorting.count, run);

  dispatch::Plan plan;
  const auto counts = plan.add_scratch(sorting.rows * column_bytes * (runs + 1));
  for (const Pass& pass : sorting.add_passes(plan)) {
    plan.steps.push_back(tiling.step(runs, kernels::count_digits{.from = pass.from.parameters(),
                                                                 .count = sorting.count,
                                                                 .run = run,
                                                                 .pass = pass.number,
                                                                 .order = pass.from_order,
                                                                 .counts = counts}));
    plan.steps.push_back(
        tiling.step(digit_count, kernels::sum_counts{.counts = counts, .runs = runs}));
    plan.steps.push_back(tiling.step(runs, kernels::scatter_runs{.from = pass.from.parameters(),
                                                                 .to = pass.to.parameters(),
                                                                 .count = sorting.count,
                                                                 .run = run,
                                                                 .pass = pass.number,
                                                                 .from_order = pass.from_order,
                                                                 .to_order = pass.to_order,
                                                                 .counts = counts}));
  }
  return plan;
}

}  // namespace

constinit const dispatch::Variant nvidia_variant{"nvidia", why_not_nvidia, plan_nvidia};
constinit const dispatch::Variant portable_variant{"portable", dispatch::runs_anywhere,
                                                   plan_portable};

}  // namespace weft::ops::sort
