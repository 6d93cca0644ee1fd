#include "ops/gather/gather.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <weft/ops/gather.hpp>

#include "dispatch/executor.hpp"
#include "kernels/gather.hpp"
#include "ops/common/quantized/expansion.hpp"

namespace weft {
namespace ops {
namespace gather {
namespace {

using movement::Walk;

/// The gathering itself only notes that some index is bad. Which one is worked out afterwards.
/// `kernel` takes the status, which is null if the indices go unchecked.
dispatch::Plan plan_around(dispatch::Step step,
                           const std::function<dispatch::KernelCall(dispatch::Memory)>& kernel,
                           const dispatch::Problem& problem, const dispatch::Planner& planner) {
  step.defines.push_back(Indexing::index_define(problem));
  if (!Indexing::checks_indices(problem)) {
    step.kernel = kernel(nullptr);
    return {{std::move(step)}};
  }
  dispatch::Plan plan;
  const dispatch::ScratchAt status = plan.add_zeroed_scratch(sizeof(dispatch::Status));
  step.kernel = kernel(status);
  const std::size_t gathering = plan.steps.size();
  plan.steps.push_back(step);
  indexing.add_check(plan, step, status, problem, planner);
  plan.steps[gathering].readback =
      dispatch::Readback{status, [end = plan.steps.size()](const dispatch::Status& found) {
                           return found[1] == 0 ? std::optional{end} : std::nullopt;
                         }};
  return plan;
}

std::optional<Quantization> format_of(const dispatch::Problem& problem) {
  return problem.options.as<Options>().format;
}

dispatch::Plan plan_dequantizing(const dispatch::Problem& problem, Quantization format,
                                 bool is_for_cpu, const dispatch::Planner& planner) {
  dispatch::Problem in_blocks = problem;
  in_blocks.operands[0].layout = quantized::blocks_of_weights(problem.operands[0].layout, format);
  in_blocks.operands[2].layout = quantized::blocks_of_numbers(problem.operands[2].layout, format);
  const Walk walk = indexing.walk(in_blocks);
  const quantized::Expansion expansion{format, problem.operands[2], walk,
                                       indexing.parameters(problem, walk), is_for_cpu};
  const auto kernel = [&](dispatch::Memory status) { return expansion.kernel(status); };
  return plan_around(expansion.step(planner), kernel, problem, planner);
}

dispatch::Plan plan_portable(const dispatch::Problem& problem, dispatch::Planner& planner) {
  if (const auto format = format_of(problem))
    return plan_dequantizing(problem, *format, false, planner);
  Walk walk = indexing.walk(problem);
  walk.widen(16);
  const std::size_t units = walk.unit_bytes == 16 ? 1 : 4;
  const auto kernel = [&](dispatch::Memory status) {
    return kernels::gather_units{.walk = walk_parameters(walk),
                                 .count = walk.count(),
                                 .indexing = indexing.parameters(problem, walk),
                                 .status = status};
  };
  return plan_around(unit_step("ops/gather/portable.cl", walk, units, planner), kernel, problem,
                     planner);
}

dispatch::Plan plan_cpu(const dispatch::Problem& problem, dispatch::Planner& planner) {
  if (const auto format = format_of(problem))
    return plan_dequantizing(problem, *format, true, planner);
  Walk walk = indexing.walk(problem);
  walk.widen(sizeof(std::uint64_t));
  const std::size_t share =
      planner.tunable("share_kib", 256, {16, 64, 256, 1024}) * 1024 / walk.unit_bytes;
  const std::size_t lead_bytes = planner.tunable("lead_bytes", 2048, {1024, 2048, 4096, 8192});
  const std::size_t lead =
      std::clamp<std::size_t>(lead_bytes / (walk[0].size * walk.unit_bytes), 1, 32);
  const bool streams = should_stream(walk, planner);
  const movement::Blocking blocking = whole_rows(walk, share);
  const auto [step, shares] = share_step("ops/gather/cpu.cl", walk, blocking, share);
  const auto kernel = [&, &shares = shares](dispatch::Memory status) {
    return kernels::gather_blocks{.walk = walk_parameters(walk, blocking),
                                  .share = shares,
                                  .lead = lead,
                                  .streams = streams,
                                  .indexing = indexing.parameters(problem, walk),
                                  .status = status};
  };
  return plan_around(step, kernel, problem, planner);
}

void validate(const dispatch::Problem& problem) {
  dispatch::Problem of_numbers = problem;
  if (const auto format = format_of(problem)) {
    const dispatch::Operand &table = problem.operands[0], &out = problem.operands[2];
    quantized::validate_numbers({"gather", "out", out});
    of_numbers.operands[0] = {out.type, quantized::as_numbers({"gather", "table", table}, *format,
                                                              table.layout.shape.rank() - 1)
                                            .layout};
  }
  indexing.validate(of_numbers);
}

constexpr dispatch::Variant cpu_variant{"cpu", dispatch::needs_cpu, plan_cpu};
constexpr dispatch::Variant portable_variant{"portable", dispatch::runs_anywhere, plan_portable};
constexpr std::array variants{&cpu_variant, &portable_variant};

}  // namespace
}  // namespace gather

extern constinit const dispatch::Operation gather_operation{.name = gather::indexing.name,
                                                            .operands = gather::indexing.operands,
                                                            .inputs = 2,
                                                            .only_writes_outputs = true,
                                                            .variants = gather::variants,
                                                            .validate = gather::validate};

}  // namespace ops

namespace {

Event enqueue_gather(Queue& queue, const View& table, std::optional<Quantization> format,
                     const View& indices, const View& out, const GatherOptions& options) {
  const std::array views{&table, &indices, &out};
  return dispatch::execute(queue, {.operation = ops::gather_operation,
                                   .views = views,
                                   .options = ops::gather::Options{!options.check_indices, format},
                                   .variant = options.variant});
}

}  // namespace

Event gather(Queue& queue, const View& table, const View& indices, const View& out,
             const GatherOptions& options) {
  return enqueue_gather(queue, table, std::nullopt, indices, out, options);
}

Event gather(Queue& queue, const QuantizedView& table, const View& indices, const View& out,
             const GatherOptions& options) {
  if (table.is_transposed() || table.shape().rank() < 2) {
    throw InvalidArgument{
        fmt::format("gather: the blocks of 'table' ({} in {}) must lie along its rows",
                    to_string(table.shape()), to_string(table.format())),
        "give it two dimensions or more, and do not transpose it"};
  }
  return enqueue_gather(queue, table.bytes(), table.format(), indices, out, options);
}

}  // namespace weft
