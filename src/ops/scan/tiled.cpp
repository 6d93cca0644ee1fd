// The variants that scan a row in tiles, as tile.cl lays them out.
#include <algorithm>

#include "base/checked.hpp"
#include "ops/common/nvidia/nvidia.hpp"
#include "ops/scan/scan.hpp"

namespace weft::ops::scan {
namespace {

constexpr std::size_t pack_bytes = 16;
constexpr const char* passes_file = "ops/scan/passes.cl";
constexpr const char* default_network = "WEFT_DEFINE_GROUP_SCAN";

struct Tiling {
  Scalar type;
  std::size_t group;
  std::size_t packs;
  std::vector<Define> defines;

  std::size_t elements() const { return group * packs * pack_bytes / size_of(type); }
  std::size_t tiles_of(const Rows& rows) const { return base::ceil_div(rows.length, elements()); }

  /// Shrinks the group to the device, and to rows that would leave most of it idle.
  void fit(const geometry::DeviceLimits& limits, std::size_t length) {
    constexpr std::size_t spare_bytes = 256;
    constexpr std::size_t small_group = 32;
    const std::size_t item_bytes = packs * pack_bytes + std::max<std::size_t>(size_of(type), 4);
    const std::size_t most =
        std::min(limits.max_group_items, (limits.local_memory_bytes - spare_bytes) / item_bytes);
    while (group > 1 && group > most) group /= 2;
    // A CPU would compile again for each size.
    while (!limits.is_cpu && group > small_group && length <= elements() / 2) group /= 2;
  }

  dispatch::Step step(const Rows& rows, const char* file, dispatch::KernelCall kernel,
                      std::size_t groups) const {
    dispatch::Step made = rows.step(file, std::move(kernel), GridBlock{Grid{groups}, Block{group}});
    made.defines.insert(made.defines.end(), defines.begin(), defines.end());
    return made;
  }

  /// For a kernel with a group for each tile.
  kernels::TileParameters parameters(const Rows& rows) const {
    const Scalar word = size_of(type) < 4 ? Scalar::u32 : type;
    return {.rows = rows.parameters(),
            .tiles = tiles_of(rows),
            .tile = RawLocal{Type::of(word, pack_bytes / size_of(word)), group * packs},
            .room = RawLocal{Type::of(rows.value_type), group}};
  }
  dispatch::Step tile_step(const Rows& rows, const char* file, dispatch::KernelCall kernel) const {
    return step(rows, file, std::move(kernel), rows.count * tiles_of(rows));
  }
};

/// Whether a work-item for each row beats a group: the rows are short, or so many lie side by side
/// that they fill the device.
bool suits_one_item_a_row(const Rows& rows, const geometry::DeviceLimits& limits) {
  constexpr std::size_t short_row = 32;
  constexpr std::size_t rows_a_unit = 64;
  // llvmpipe breaks off a kernel's loops after 65535 rounds.
  if (limits.is_cpu && rows.length > 1 << 15) return false;
  const Shape& strides = rows.problem.operands[1].layout.strides;
  return rows.length <= short_row || (rows.count >= rows_a_unit * limits.compute_units &&
                                      strides[rows.across.front()] < strides[rows.axis]);
}

void add_passes(dispatch::Plan& plan, const Rows& rows, const Tiling& tiling) {
  dispatch::Memory carries = nullptr;
  if (const std::size_t tiles = tiling.tiles_of(rows); tiles > 1) {
    carries = plan.add_scratch(rows.count * tiles * size_of(rows.value_type));
    plan.steps.push_back(
        tiling.tile_step(rows, passes_file,
                         kernels::total_tiles{.tile = tiling.parameters(rows), .totals = carries}));

    const dispatch::Operand totals{rows.value_type, Layout::packed({rows.count, tiles})};
    const dispatch::Problem of_totals{.operands = {totals, totals},
                                      .options = Options{.axis = 1, .exclusive = true},
                                      .code = rows.problem.code};
    Rows total_rows{of_totals};
    total_rows.memory = {carries, carries};
    Tiling total_tiling = tiling;
    total_tiling.type = rows.value_type;
    add_passes(plan, total_rows, total_tiling);
  }
  plan.steps.push_back(tiling.tile_step(
      rows, passes_file, kernels::scan_tiles{.tile = tiling.parameters(rows), .carries = carries}));
}

dispatch::Plan plan_passes(const Rows& rows, const Tiling& tiling,
                           const geometry::DeviceLimits& limits) {
  if (suits_one_item_a_row(rows, limits)) {
    return {{tiling.step(rows, passes_file, kernels::scan_rows{rows.parameters()},
                         base::ceil_div(rows.count, tiling.group))}};
  }
  dispatch::Plan plan;
  add_passes(plan, rows, tiling);
  return plan;
}

Tiling choose_tiling(const Rows& rows, dispatch::Planner& planner, std::size_t default_packs,
                     const char* network) {
  const std::size_t group = planner.tunable("group", 256, {64, 128, 256, 512});
  const std::size_t packs = planner.tunable("packs", default_packs, {3, 5, 7, 9, 11, 15, 21});
  Tiling tiling{rows.type, group, packs, {{"PACKS", packs}, {"NETWORK", network}}};
  tiling.fit(planner.limits, rows.length);
  return tiling;
}

dispatch::Plan plan_with(const char* network, const dispatch::Problem& problem,
                         dispatch::Planner& planner) {
  const Rows rows{problem};
  return plan_passes(rows, choose_tiling(rows, planner, 5, network), planner.limits);
}

/// Rows without gaps, too long for a work-item's accesses to coalesce and too short for a tile.
bool suits_teams(const Rows& rows) {
  return rows.length > 8 && rows.length <= 1024 &&
         rows.problem.operands[1].layout.strides[rows.axis] == 1;
}

dispatch::Plan plan_teams(const Rows& rows) {
  constexpr std::size_t group = 128;
  const std::size_t team = rows.length <= 128 ? 8 : 32;
  dispatch::Step step =
      rows.step("ops/scan/short_rows.cl", kernels::scan_in_teams{rows.parameters()},
                GridBlock{Grid{base::ceil_div(rows.count * team, group)}, Block{group}});
  step.defines.insert(step.defines.end(), {{"WEFT_USE_PTX"}, {"TEAM", team}});
  return {{std::move(step)}};
}

dispatch::Plan plan_nvidia(const dispatch::Problem& problem, dispatch::Planner& planner) {
  constexpr std::size_t batch_tiles = 32;
  // The tickets' counter has a line of the cache to itself.
  constexpr std::size_t first_slot = 16;
  const Rows rows{problem};
  Tiling tiling = choose_tiling(rows, planner, 11, default_network);
  if (suits_teams(rows)) return plan_teams(rows);
  tiling.defines.emplace_back("WEFT_USE_PTX");
  if (planner.device.compute_capability >= Version{8, 0})
    tiling.defines.emplace_back("ASYNC_COPIES");
  const std::size_t tiles = tiling.tiles_of(rows);
  if (tiles == 1 || suits_one_item_a_row(rows, planner.limits))
    return plan_passes(rows, tiling, planner.limits);

  dispatch::Plan plan;
  const std::size_t slots = first_slot + rows.count * (tiles + tiles / batch_tiles);
  const dispatch::ScratchAt board = plan.add_zeroed_scratch(slots * rows.notice_bytes());
  plan.steps.push_back(tiling.tile_step(
      rows, "ops/scan/nvidia.cl",
      kernels::scan_chained{
          .tile = tiling.parameters(rows), .board = board, .first_slot = first_slot}));
  return plan;
}

std::string why_not_nvidia(const dispatch::Problem& problem, const DeviceInfo& device) {
  const std::string why = nvidia::needs_volta(problem, device);
  return why.empty() && !device.has_forward_progress ? "its groups wait for each other" : why;
}

}  // namespace

constinit const dispatch::Variant nvidia_variant{"nvidia", why_not_nvidia, plan_nvidia};

constinit const dispatch::Variant portable_variant{
    "portable", dispatch::runs_anywhere,
    [](const dispatch::Problem& problem, dispatch::Planner& planner) {
      return plan_with(default_network, problem, planner);
    }};

constinit const dispatch::Variant kogge_stone_variant{
    "kogge_stone", dispatch::runs_anywhere,
    [](const dispatch::Problem& problem, dispatch::Planner& planner) {
      return plan_with("WEFT_DEFINE_KOGGE_STONE_SCAN", problem, planner);
    }};

constinit const dispatch::Variant brent_kung_variant{
    "brent_kung", dispatch::runs_anywhere,
    [](const dispatch::Problem& problem, dispatch::Planner& planner) {
      return plan_with("WEFT_DEFINE_BRENT_KUNG_SCAN", problem, planner);
    }};

}  // namespace weft::ops::scan
