#include "ops/batch_norm/batch_norm.hpp"

#include <fmt/core.h>
#include <weft/ops/norm.hpp>

#include "dispatch/executor.hpp"

namespace weft {
namespace ops {
namespace batch_norm {
namespace {

void validate(const dispatch::Problem& problem) {
  rule.validate(problem);
  const Layout& x = problem.operands[rows::x_operand].layout;
  if (finds_statistics(problem) && x.count() == 0 && x.shape[1] > 0) {
    throw InvalidArgument{
        fmt::format("batch_norm: 'x' has the shape {}, and an empty batch has no statistics",
                    to_string(x.shape))};
  }
}

dispatch::Plan plan(const dispatch::Problem& problem, dispatch::Planner& planner, bool on_cpu) {
  const rows::Steps steps{rule, problem, planner, on_cpu};
  dispatch::Plan plan;
  const dispatch::ScratchAt summaries = steps.add_summaries(plan);
  const bool finds = finds_statistics(problem);

  const std::size_t channels = problem.operands[rows::x_operand].layout.shape[1];
  dispatch::Step statistics = steps.step_for(finds ? "write_statistics" : "read_statistics");
  statistics.geometry = AtLeast{channels};
  statistics.arguments = {channels, summaries};
  const std::size_t mean = finds ? found_mean : given_mean;
  for (const std::size_t operand : {mean, mean + 1}) {
    const Layout& layout = problem.operands[operand].layout;
    statistics.arguments.insert(
        statistics.arguments.end(),
        {dispatch::OperandAt{operand}, offset_of(problem, operand), layout.strides[0]});
  }

  if (finds) {
    steps.summarize(plan, summaries);
    steps.scale(plan, summaries);
    // Last, since they may take the place of the weight or the bias.
    plan.steps.push_back(statistics);
  } else {
    statistics.arguments.emplace_back(rows::epsilon_scalar);
    plan.steps.push_back(statistics);
    steps.scale(plan, summaries);
  }
  return plan;
}

}  // namespace
}  // namespace batch_norm

extern constinit const dispatch::Operation batch_norm_operation{
    .name = "batch_norm",
    .operands = batch_norm::operand_names,
    .inputs = batch_norm::y_operand,
    .works_in_place = true,
    .variants = rows::Variants<batch_norm::plan>::all,
    .validate = batch_norm::validate};

}  // namespace ops

Event batch_norm(Queue& queue, const View& x, Statistics statistics, const View& mean,
                 const View& variance, const View& y, const NormOptions& options) {
  namespace own = ops::batch_norm;
  std::array<const View*, own::operand_names.size()> views{
      &x, ops::rows::view_or_null(options.weight), ops::rows::view_or_null(options.bias)};
  const std::size_t first = statistics == Statistics::given ? own::given_mean : own::found_mean;
  views[first] = &mean;
  views[first + 1] = &variance;
  views[own::y_operand] = &y;
  return dispatch::execute(queue,
                           {.operation = ops::batch_norm_operation,
                            .views = views,
                            .scalars = {ops::rows::checked_epsilon(own::rule, options.epsilon)},
                            .variant = options.variant});
}

}  // namespace weft
