#include <algorithm>

#include <weft/device.hpp>
#include <weft/planners.hpp>

#include "base/checked.hpp"
#include "dispatch/folded_grid.hpp"
#include "kernels/scatter_add.hpp"
#include "ops/common/nvidia/nvidia.hpp"
#include "ops/scatter_add/scatter_add.hpp"

namespace weft::ops::scatter_add {
namespace {

using movement::Dimension;
using movement::Walk;

/// Each core reads all the indices, which fewer updates than this do not repay.
constexpr std::size_t min_shared_updates = 1 << 12;

dispatch::Step with_types(dispatch::Step step, const dispatch::Problem& problem) {
  // Integers are taken as unsigned, whose sums wrap around by definition.
  const auto define = [&](const char* name, std::size_t operand) {
    const Scalar type = problem.operands[operand].type;
    const Scalar bits = size_of(type) == 4 ? Scalar::u32 : Scalar::u64;
    step.defines.push_back(dispatch::type_define(name, is_floating(type) ? type : bits));
  };
  define("UPDATE_TYPE", indexing.list());
  define("TYPE", indexing.table);
  step.defines.push_back(Indexing::index_define(problem));
  return step;
}

/// Puts a dimension of the indices in the rows, so that a run of rows can meet in one place.
void run_along_indices(Walk& walk) {
  auto& dimensions = walk.dimensions;
  const auto along = std::ranges::find_if(
      dimensions, [](const Dimension& dimension) { return dimension.strides.to == 0; });
  if (along == dimensions.end()) return;
  if (along != dimensions.begin())
    walk.take_as_rows(static_cast<std::size_t>(along - dimensions.begin()));
  else if (dimensions.size() < Shape::max_rank)
    dimensions.insert(along, Dimension{});
}

template <bool uses_ptx>
dispatch::Step atomic_step(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const dispatch::Operand& updates = problem.operands[0];
  Walk walk = indexing.walk(problem);
  run_along_indices(walk);
  const std::size_t run = planner.tunable("run", 8, {1, 2, 4, 8, 16});
  const std::size_t group =
      std::min(planner.tunable("group", 256, {64, 128, 256, 512}), planner.limits.max_group_items);
  const bool halves =
      is_integer(updates.type) && size_of(updates.type) == 8 &&
      (!has_wide_atomics(planner.device) || planner.tunable("halves", 0, {0, 1}) != 0);
  const std::size_t blocks = count_blocks(walk, {1, run});

  dispatch::Step step = walk_step("ops/scatter_add/atomic.cl", walk);
  step.defines.insert(step.defines.end(), {{"RUN", run}, {"PTX", uses_ptx}, {"HALVES", halves}});
  dispatch::set_folded_grid(step, base::ceil_div(blocks, group), group, planner.limits);
  step.kernel = kernels::scatter_atomically{.walk = walk_parameters(walk, {1, run}),
                                            .blocks = blocks,
                                            .indexing = indexing.parameters(problem, walk)};
  return with_types(std::move(step), problem);
}

dispatch::Step cpu_step(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const Walk walk = indexing.walk(problem);
  const movement::Blocking plane{walk[0].size, walk[1].size};
  const std::size_t rows = problem.operands[indexing.table].layout.shape[0];
  const std::size_t rows_each =
      walk.count() < min_shared_updates ? rows : base::ceil_div(rows, planner.limits.compute_units);

  dispatch::Step step = walk_step("ops/scatter_add/cpu.cl", walk);
  step.geometry = geometry::cover_tiles(Extent{rows}, Extent{rows_each}, Block{1});
  step.kernel = kernels::scatter_to_own_rows{.walk = walk_parameters(walk, plane),
                                             .planes = count_blocks(walk, plane),
                                             .rows_each = rows_each,
                                             .indexing = indexing.parameters(problem, walk)};
  return with_types(std::move(step), problem);
}

template <Scatter scatter>
dispatch::Plan plan_by(const dispatch::Problem& problem, dispatch::Planner& planner) {
  return plan_with(scatter, problem, planner);
}

std::string needs_floats_and_ptx(const dispatch::Problem& problem, const DeviceInfo& device) {
  return is_floating(problem.operands[0].type) ? nvidia::needs_volta(problem, device)
                                               : "it is for f32 and f64";
}

std::string needs_atomics(const dispatch::Problem& problem, const DeviceInfo& device) {
  if (problem.operands[0].type != Scalar::f64 || has_wide_atomics(device)) return "";
  return "sums of f64 need 64-bit atomics (cl_khr_int64_base_atomics), which it lacks";
}

}  // namespace

bool has_wide_atomics(const DeviceInfo& device) {
  return device.has_extension("cl_khr_int64_base_atomics");
}

constinit const dispatch::Variant nvidia_variant{"nvidia", needs_floats_and_ptx,
                                                 plan_by<atomic_step<true>>};
constinit const dispatch::Variant cpu_variant{"cpu", dispatch::needs_cpu, plan_by<cpu_step>};
constinit const dispatch::Variant portable_variant{"portable", needs_atomics,
                                                   plan_by<atomic_step<false>>};

}  // namespace weft::ops::scatter_add
