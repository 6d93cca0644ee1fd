#include "ops/gather/gather.hpp"

#include <algorithm>

#include <weft/ops/gather.hpp>

#include "dispatch/executor.hpp"

namespace weft {
namespace ops {
namespace gather {
namespace {

using movement::Walk;

/// The gathering itself only notes that some index is bad. Which one is worked out afterwards.
dispatch::Plan plan_around(dispatch::Step step, const Walk& walk, const dispatch::Problem& problem,
                           const dispatch::Planner& planner) {
  indexing.bind(step, problem, walk);
  if (!Indexing::checks_indices(problem)) {
    step.arguments.emplace_back(Argument{nullptr});
    return {{std::move(step)}};
  }
  dispatch::Plan plan;
  const dispatch::ScratchAt status = plan.add_zeroed_scratch(sizeof(dispatch::Status));
  step.arguments.emplace_back(status);
  const std::size_t gathering = plan.steps.size();
  plan.steps.push_back(step);
  indexing.add_check(plan, step, status, problem, planner);
  plan.steps[gathering].readback =
      dispatch::Readback{status, [end = plan.steps.size()](const dispatch::Status& found) {
                           return found[1] == 0 ? std::optional{end} : std::nullopt;
                         }};
  return plan;
}

dispatch::Plan plan_portable(const dispatch::Problem& problem, dispatch::Planner& planner) {
  Walk walk = indexing.walk(problem);
  walk.widen(16);
  const std::size_t units = walk.unit_bytes == 16 ? 1 : 4;
  return plan_around(unit_step("ops/gather/portable.cl", "gather_units", walk, units, planner),
                     walk, problem, planner);
}

dispatch::Plan plan_cpu(const dispatch::Problem& problem, dispatch::Planner& planner) {
  Walk walk = indexing.walk(problem);
  walk.widen(sizeof(std::uint64_t));
  const std::size_t share =
      planner.tunable("share_kib", 256, {16, 64, 256, 1024}) * 1024 / walk.unit_bytes;
  const std::size_t lead_bytes = planner.tunable("lead_bytes", 2048, {1024, 2048, 4096, 8192});
  dispatch::Step step =
      share_step("ops/gather/cpu.cl", "gather_blocks", walk, whole_rows(walk, share), share);
  step.arguments.insert(
      step.arguments.end(),
      {std::clamp<std::size_t>(lead_bytes / (walk[0].size * walk.unit_bytes), 1, 32),
       should_stream(walk, planner)});
  return plan_around(std::move(step), walk, problem, planner);
}

constexpr dispatch::Variant cpu_variant{"cpu", dispatch::needs_cpu, plan_cpu};
constexpr dispatch::Variant portable_variant{"portable", dispatch::runs_anywhere, plan_portable};
constexpr std::array variants{&cpu_variant, &portable_variant};

}  // namespace
}  // namespace gather

extern constinit const dispatch::Operation gather_operation{
    .name = gather::indexing.name,
    .operands = gather::indexing.operands,
    .inputs = 2,
    .variants = gather::variants,
    .validate = [](const dispatch::Problem& problem) { gather::indexing.validate(problem); }};

}  // namespace ops

Event gather(Queue& queue, const View& table, const View& indices, const View& out,
             const GatherOptions& options) {
  const std::array views{&table, &indices, &out};
  return dispatch::execute(
      queue, {.operation = ops::gather_operation,
              .views = views,
              .options = ops::movement::Indexing::Options{.skips_check = !options.check_indices},
              .variant = options.variant});
}

}  // namespace weft
