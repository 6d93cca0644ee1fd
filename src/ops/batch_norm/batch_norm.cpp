#include "ops/batch_norm/batch_norm.hpp"

#include <fmt/core.h>
#include <weft/ops/norm.hpp>

#include "base/checked.hpp"
#include "dispatch/executor.hpp"
#include "kernels/batch_norm.hpp"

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

dispatch::Plan plan(const dispatch::Problem& problem, const rows::Steps& steps) {
  dispatch::Plan plan;
  const dispatch::ScratchAt summaries = steps.add_summaries(plan);
  const std::size_t channels = problem.operands[rows::x_operand].layout.shape[1];
  const auto statistic = [&](std::size_t operand) -> kernels::StatisticParameters {
    return {.data = dispatch::OperandAt{operand},
            .offset = offset_of(problem, operand),
            .step = problem.operands[operand].layout.strides[0]};
  };

  if (finds_statistics(problem)) {
    steps.normalize(plan, summaries);
    // Last, since they may take the place of the weight or the bias.
    const kernels::write_statistics write{.channels = channels,
                                          .summaries = summaries,
                                          .mean = statistic(found_mean),
                                          .variance = statistic(found_mean + 1)};
    plan.steps.push_back(steps.step_for(write, AtLeast{channels}));
  } else {
    const kernels::read_statistics read{.channels = channels,
                                        .summaries = summaries,
                                        .mean = statistic(given_mean),
                                        .variance = statistic(given_mean + 1),
                                        .epsilon = rows::epsilon_scalar};
    plan.steps.push_back(steps.step_for(read, AtLeast{base::round_up(channels, steps.bundle())}));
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
    .only_writes_outputs = true,
    .variants = rows::Variants<batch_norm::rule, batch_norm::plan>::all,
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
