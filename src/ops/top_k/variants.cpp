#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "base/checked.hpp"
#include "dispatch/folded_grid.hpp"
#include "kernels/top_k.hpp"
#include "ops/common/movement/walk.hpp"
#include "ops/top_k/top_k.hpp"

namespace weft::ops::top_k {
namespace {

std::size_t entry_bytes(const dispatch::Problem& problem) {
  return size_of(problem.operands[x_role].type) == 8 ? 16 : 8;
}

/// A step without a kernel or a geometry, and its parameters.
std::pair<dispatch::Step, kernels::RowParameters> rows_step(const char* file,
                                                            const dispatch::Problem& problem) {
  const Sizes sizes{problem};
  const dispatch::Operand& x = problem.operands[x_role];
  const dispatch::Operand& indices = problem.operands[indices_role];
  // An output that is left out may lie anywhere.
  const auto layout = [&](Role role) -> const Layout& {
    return problem.operands[problem.operands[role].is_given() ? role : x_role].layout;
  };
  movement::Walk walk =
      movement::walk_around(sizes.axis, layout(values_role), x.layout, layout(indices_role));
  walk.simplify(&movement::PerArray::from);
  dispatch::Step step = walk_step(file, walk);
  step.defines.insert(
      step.defines.end(),
      {{"KEY", fmt::format("u{}", 8 * size_of(x.type))},
       {"INDEX", indices.is_given() && size_of(indices.type) == 8 ? "ulong" : "uint"}});
  if (x.type == Scalar::bf16) step.defines.emplace_back("MANTISSA_BITS", 7);
  return {step,
          {.walk = walk_parameters(walk),
           .rows = sizes.rows,
           .length = sizes.length,
           .k = sizes.k,
           .order = key_order(x.type, problem.options.as<TopKProblem>().descending),
           .x = dispatch::OperandAt{x_role},
           .x_offset = offset_of(problem, x_role),
           .x_stride = x.layout.strides[sizes.axis],
           .values = dispatch::OperandAt{values_role},
           .values_offset = offset_of(problem, values_role),
           .values_stride = layout(values_role).strides[sizes.axis],
           .indices = dispatch::OperandAt{indices_role},
           .indices_offset = offset_of(problem, indices_role),
           .indices_stride = layout(indices_role).strides[sizes.axis]}};
}

/// The defines of portable.cl.
struct Chunking {
  std::size_t group, items, capacity;

  std::size_t chunk() const { return group * items; }
};

/// There are few of them, so that new lengths seldom compile.
Chunking choose_chunking(const dispatch::Problem& problem, dispatch::Planner& planner) {
  constexpr std::size_t most_items = 32;
  const Sizes sizes{problem};
  const std::size_t most_group = std::bit_floor(planner.limits.max_group_items);
  if (constexpr std::size_t short_row = 256; sizes.length <= short_row) {
    const std::size_t group = std::min<std::size_t>(64, most_group);
    return {group, short_row / group, short_row};
  }
  const std::size_t capacity = std::min<std::size_t>(
      2048, std::bit_floor((planner.limits.local_memory_bytes - 64) / entry_bytes(problem)));
  const std::size_t group =
      std::min({planner.tunable("group", 256, {128, 256, 512}), most_group, capacity});
  const bool filters = sizes.k < group && sizes.length > capacity;
  const std::size_t items = filters ? std::min(capacity / std::bit_ceil(sizes.k), most_items) : 1;
  return {group, std::max(items, capacity / group), capacity};
}

dispatch::Plan plan_portable(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const Sizes sizes{problem};
  const Chunking chunking = choose_chunking(problem, planner);
  auto [step, parameters] = rows_step("ops/top_k/portable.cl", problem);
  step.defines.insert(
      step.defines.end(),
      {{"GROUP_SIZE", chunking.group}, {"ITEMS", chunking.items}, {"CAPACITY", chunking.capacity}});
  std::size_t span = chunking.chunk(), runs = base::ceil_div(sizes.length, span);
  std::size_t size = std::min(sizes.k, span);

  // Runs go back and forth between two arrays, each as large as the most that it ever holds.
  dispatch::Plan plan;
  const auto room_for_runs = [&](std::size_t turn) -> dispatch::Memory {
    if (runs == 1) return nullptr;
    if (turn < 2) plan.add_scratch(0);
    std::size_t& bytes = plan.scratch_bytes[turn % 2];
    bytes = std::max(bytes, base::checked_multiply(sizes.rows * runs, size * entry_bytes(problem),
                                                   "top_k's scratch"));
    return dispatch::ScratchAt{turn % 2};
  };
  dispatch::Memory sorted = room_for_runs(0);
  dispatch::Step& sorting = plan.steps.emplace_back(step);
  sorting.kernel =
      kernels::sort_chunks{.row = parameters, .chunks = runs, .kept = size, .runs = sorted};
  dispatch::set_folded_grid(sorting, sizes.rows * runs, chunking.group, planner.limits);

  // Most entries of short runs drop out after a few searches, so many can be merged at once.
  const std::size_t ways = planner.tunable("ways", sizes.k <= 256 ? 32 : 4, {2, 4, 8, 32});
  for (std::size_t turn = 1; runs > 1; ++turn) {
    const std::size_t from_runs = std::exchange(runs, base::ceil_div(runs, ways));
    const std::size_t from_size = std::exchange(size, std::min(sizes.k, size * ways));
    const dispatch::Memory from = std::exchange(sorted, room_for_runs(turn));
    dispatch::Step& merging = plan.steps.emplace_back(step);
    merging.kernel = kernels::merge_runs{.row = parameters,
                                         .from = from,
                                         .runs = from_runs,
                                         .size = from_size,
                                         .span = std::exchange(span, span * ways),
                                         .ways = ways,
                                         .kept = size,
                                         .merged = sorted};
    dispatch::set_folded_grid(merging,
                              base::ceil_div(sizes.rows * from_runs * from_size, chunking.group),
                              chunking.group, planner.limits);
  }
  return plan;
}

dispatch::Plan plan_cpu(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const Sizes sizes{problem};
  const std::size_t share = base::ceil_div(sizes.rows, 4 * planner.limits.compute_units);
  const std::size_t items = base::ceil_div(sizes.rows, share);
  const std::size_t room =
      std::min(sizes.length, 2 * sizes.k + planner.tunable("spare", 128, {32, 128, 512}));
  dispatch::Plan plan;
  auto [step, parameters] = rows_step("ops/top_k/cpu.cl", problem);
  step.kernel =
      kernels::select_rows{.row = parameters,
                           .share = share,
                           .room = room,
                           .scratch = plan.add_scratch(base::checked_multiply(
                               items * 2 * room, entry_bytes(problem), "top_k's scratch"))};
  step.geometry = GridBlock{Grid{items}, Block{1}};
  plan.steps.push_back(std::move(step));
  return plan;
}

}  // namespace

constinit const dispatch::Variant cpu_variant{"cpu", dispatch::needs_cpu, plan_cpu};
constinit const dispatch::Variant portable_variant{"portable", dispatch::runs_anywhere,
                                                   plan_portable};

}  // namespace weft::ops::top_k
