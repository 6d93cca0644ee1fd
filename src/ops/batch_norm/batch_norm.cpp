#include <weft/ops/norm.hpp>

#include <cmath>

#include <fmt/core.h>

#include "dispatch/executor.hpp"
#include "dispatch/rows/cases.hpp"

namespace weft {
namespace ops {
namespace batch_norm {
namespace {

namespace rows = dispatch::rows;

/// A call has one of the two pairs of statistics.
constexpr std::array<std::string_view, 8> operand_names{"x",        "weight", "bias", "mean",
                                                        "variance", "y",      "mean", "variance"};
constexpr std::size_t given_mean = 3, y_operand = 5, found_mean = 6;
constexpr std::array<std::string_view, 3> forms{"nhwc", "statistics", "nhwc_statistics"};

constexpr rows::Normalization rule{.name = "batch_norm",
                                   .file = "ops/batch_norm/batch_norm.cl",
                                   .operands = operand_names,
                                   .y_operand = y_operand,
                                   .by_channel = true};

bool finds_statistics(const dispatch::Problem& problem) {
  return problem.operands[found_mean].is_given();
}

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
    statistics.arguments.insert(statistics.arguments.end(),
                                {dispatch::OperandAt{operand}, layout.offset, layout.strides[0]});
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

dispatch::Reference reference(const dispatch::Case& test_case,
                              std::span<const dispatch::HostArray> operands) {
  const rows::Sets sets{rule, operands[rows::x_operand]};
  std::vector<rows::Sets::Pair> moments;
  if (finds_statistics(test_case.problem)) {
    moments = sets.describe_each(rows::moments_of);
  } else {
    for (std::size_t channel = 0; channel < operands[given_mean].operand().layout.count();
         ++channel)
      moments.push_back({operands[given_mean][{channel}], operands[given_mean + 1][{channel}]});
  }
  return [operands, moments, count = sets.numbers_in_each(),
          y = rows::norm_reference(rule, test_case, operands, moments)](std::size_t operand,
                                                                        const Shape& index) {
    if (operand == y_operand) return y(operand, index);
    const auto [mean, variance] = moments[index[0]];
    const Scalar type = operands[operand].operand().type;
    const double error = rows::sum_error(type, count);
    return operand == found_mean
               ? rows::rounded(
                     mean,
                     std::sqrt(variance) * error + std::abs(mean) * rows::computing_roundoff(type),
                     type)
               : rows::rounded(variance, variance * error, type);
  };
}

/// Adds the statistics to a case, and with `channels_last` lays out x and y as NHWC.
dispatch::Case complete(dispatch::Case made, Statistics statistics, bool channels_last = false) {
  auto& operands = made.problem.operands;
  const std::size_t mean = statistics == Statistics::given ? given_mean : found_mean;
  operands[mean] = operands[mean + 1] = operands[rows::weight_operand];
  if (statistics == Statistics::given) {
    made.fill = [](std::span<dispatch::HostArray> arrays) {
      arrays[given_mean + 1].generate(
          [](std::size_t channel) { return 0.25 * static_cast<double>(channel % 7); });
    };
  } else {
    made.description += ", finding the statistics";
  }
  if (channels_last) {
    made.description += ", channels last";
    Layout& x = operands[rows::x_operand].layout;
    const Shape last =
        Layout::packed(x.shape.without(1).with(x.shape.rank() - 1, x.shape[1])).strides;
    x.strides = last.without(last.rank() - 1).with(1, 1);
    operands[y_operand].layout = x;
  }
  return made;
}

std::vector<dispatch::Case> contract_cases() {
  std::vector<dispatch::Case> cases{
      complete(rows::packed_case(rule, {0, 3, 2}), Statistics::given)};
  for (const Statistics statistics : {Statistics::given, Statistics::of_batch}) {
    for (const Shape& shape : std::initializer_list<Shape>{
             {4, 0}, {1, 1}, {300, 5}, {3, 37, 5, 7}, {2, 3, 32, 36}, {4, 3, 500, 500}}) {
      cases.push_back(complete(rows::packed_case(rule, shape), statistics));
    }
    cases.push_back(complete(rows::packed_case(rule, {3, 37, 9, 11}), statistics, true));
  }
  cases.push_back(
      complete(rows::shifted_case(rule, {6, 2, 300}, 30'000, 0.05), Statistics::of_batch));
  cases.push_back(
      complete(rows::shifted_case(rule, {1'000'000, 2}, -1e6, 3), Statistics::of_batch));
  cases.push_back(
      complete(rows::level_case(rule, {2, 2, 3000}, 7'654'321, 0.5), Statistics::of_batch));

  dispatch::Case mixed = rows::packed_case(rule, {3, 5, 24}, Scalar::f16);
  mixed.description += ", with strided f32 vectors";
  mixed.problem.operands[rows::weight_operand] =
      mixed.problem.operands[rows::bias_operand] = {Scalar::f32, {{5}, {3}, 1}};
  cases.push_back(complete(mixed, Statistics::of_batch));
  return cases;
}

dispatch::Case bench_case(const dispatch::Benchmark& asked) {
  return complete(rows::packed_case(rule, Shape{asked.shape}, asked.type),
                  asked.form.ends_with("statistics") ? Statistics::of_batch : Statistics::given,
                  asked.form.starts_with("nhwc"));
}

}  // namespace
}  // namespace batch_norm

extern constinit const dispatch::Operation batch_norm_operation{
    .name = "batch_norm",
    .operands = batch_norm::operand_names,
    .inputs = batch_norm::y_operand,
    .works_in_place = true,
    .variants = dispatch::rows::Variants<batch_norm::plan>::all,
    .validate = batch_norm::validate,
    .cost = [](const dispatch::Problem& problem) { return batch_norm::rule.cost(problem); },
    .reference = batch_norm::reference,
    .contract_cases = batch_norm::contract_cases,
    .shape_form = "NxCxHxW",
    .usual_shape =
        [](const DeviceInfo& device) {
          return std::vector<std::size_t>{device.type == DeviceType::cpu ? 16U : 128U, 256, 56, 56};
        },
    .forms = batch_norm::forms,
    .bench_case = batch_norm::bench_case};

}  // namespace ops

Event batch_norm(Queue& queue, const View& x, Statistics statistics, const View& mean,
                 const View& variance, const View& y, const NormOptions& options) {
  namespace own = ops::batch_norm;
  std::array<const View*, own::operand_names.size()> views{
      &x, own::rows::view_or_null(options.weight), own::rows::view_or_null(options.bias)};
  const std::size_t first = statistics == Statistics::given ? own::given_mean : own::found_mean;
  views[first] = &mean;
  views[first + 1] = &variance;
  views[own::y_operand] = &y;
  return dispatch::execute(queue,
                           {.operation = ops::batch_norm_operation,
                            .views = views,
                            .scalars = {own::rows::checked_epsilon(own::rule, options.epsilon)},
                            .variant = options.variant});
}

}  // namespace weft
