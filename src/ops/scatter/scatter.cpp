#include "ops/scatter/scatter.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>
#include <weft/ops/scatter.hpp>

#include "dispatch/executor.hpp"
#include "kernels/scatter.hpp"

namespace weft {
namespace ops {
namespace scatter {
namespace {

using movement::Walk;

dispatch::Plan checked_first(dispatch::Step step, const dispatch::Problem& problem,
                             const dispatch::Planner& planner) {
  step.defines.push_back(Indexing::index_define(problem));
  dispatch::Plan plan;
  if (Indexing::checks_indices(problem)) {
    const dispatch::ScratchAt status = plan.add_zeroed_scratch(sizeof(dispatch::Status));
    indexing.add_check(plan, step, status, problem, planner);
  }
  plan.steps.push_back(std::move(step));
  return plan;
}

bool has_no_updates(const dispatch::Problem& problem) {
  return problem.operands[indexing.list()].layout.count() == 0;
}

dispatch::Plan plan_portable(const dispatch::Problem& problem, dispatch::Planner& planner) {
  if (has_no_updates(problem)) return {};
  Walk walk = indexing.walk(problem);
  walk.widen(16);
  dispatch::Step step = unit_step("ops/scatter/portable.cl", walk, 1, planner);
  step.kernel = kernels::scatter_units{.walk = walk_parameters(walk),
                                       .count = walk.count(),
                                       .indexing = indexing.parameters(problem, walk)};
  return checked_first(std::move(step), problem, planner);
}

dispatch::Plan plan_cpu(const dispatch::Problem& problem, dispatch::Planner& planner) {
  if (has_no_updates(problem)) return {};
  Walk walk = indexing.walk(problem);
  walk.widen(sizeof(std::uint64_t));
  const std::size_t share =
      planner.tunable("share_kib", 256, {16, 64, 256, 1024}) * 1024 / walk.unit_bytes;
  const movement::Blocking blocking = whole_rows(walk, share);
  auto [step, shares] = share_step("ops/scatter/cpu.cl", walk, blocking, share);
  step.kernel = kernels::scatter_blocks{.walk = walk_parameters(walk, blocking),
                                        .share = shares,
                                        .indexing = indexing.parameters(problem, walk)};
  return checked_first(std::move(step), problem, planner);
}

constexpr dispatch::Variant cpu_variant{"cpu", dispatch::needs_cpu, plan_cpu};
constexpr dispatch::Variant portable_variant{"portable", dispatch::runs_anywhere, plan_portable};
constexpr std::array variants{&cpu_variant, &portable_variant};

/// In the caller's own order of dimensions.
void check_shapes(const Shape& updates, const Shape& indices, const Shape& target,
                  std::size_t axis) {
  if (axis >= target.rank()) {
    throw InvalidArgument{
        fmt::format("scatter: 'target' is {}, and has no axis {}", to_string(target), axis)};
  }
  Shape wanted = target.without(axis);
  for (std::size_t i = 0; i < indices.rank(); ++i) wanted = wanted.with(axis + i, indices[i]);
  if (updates == wanted) return;
  throw InvalidArgument{
      fmt::format("scatter: with 'target' of {} and 'indices' of {}, 'updates' must be {}, not {}",
                  to_string(target), to_string(indices), to_string(wanted), to_string(updates)),
      fmt::format("its shape is the target's, with the indices' in place of axis {}", axis)};
}

View with_axes_first(const View& view, std::size_t first, std::size_t count) {
  std::array<std::size_t, Shape::max_rank> order{};
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.data(), order.data() + first, order.data() + first + count);
  return view.permuted(Shape{std::span{order}.first(view.shape().rank())});
}

}  // namespace
}  // namespace scatter

extern constinit const dispatch::Operation scatter_operation{
    .name = scatter::indexing.name,
    .operands = scatter::indexing.operands,
    .inputs = 2,
    .only_writes_outputs = true,
    .variants = scatter::variants,
    .validate = [](const dispatch::Problem& problem) { scatter::indexing.validate(problem); }};

}  // namespace ops

Event scatter(Queue& queue, const View& updates, const View& indices, const View& target,
              const ScatterOptions& options) {
  using ops::scatter::with_axes_first;
  ops::scatter::check_shapes(updates.shape(), indices.shape(), target.shape(), options.axis);
  const View rows = with_axes_first(updates, options.axis, indices.shape().rank());
  const View table = with_axes_first(target, options.axis, 1);
  const std::array views{&rows, &indices, &table};
  return dispatch::execute(
      queue, {.operation = ops::scatter_operation,
              .views = views,
              .options = ops::movement::Indexing::Options{.skips_check = !options.check_indices},
              .variant = options.variant});
}

}  // namespace weft
