// What batch_norm is checked on, and against.
#include <cmath>

#include <weft/ops/norm.hpp>

#include "ops/batch_norm/batch_norm.hpp"
#include "verify/common/rows.hpp"

namespace weft::verify::batch_norm {
namespace {

using namespace ops::batch_norm;

Reference reference(const Case& test_case, std::span<const HostArray> operands) {
  const rows::Sets sets{rule, operands[rows::x_operand]};
  std::vector<rows::Moments> moments;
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
    const double mean = moments[index[0]].mean;
    const double variance = moments[index[0]].variance;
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
Case complete(Case made, Statistics statistics, bool channels_last = false) {
  auto& operands = made.problem.operands;
  const std::size_t mean = statistics == Statistics::given ? given_mean : found_mean;
  operands[mean] = operands[mean + 1] = operands[rows::weight_operand];
  if (statistics == Statistics::given) {
    made.fill = [](std::span<HostArray> arrays) {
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

std::vector<Case> contract_cases() {
  std::vector<Case> cases{complete(rows::packed_case(rule, {0, 3, 2}), Statistics::given)};
  for (const Statistics statistics : {Statistics::given, Statistics::of_batch}) {
    for (const Shape& shape : std::initializer_list<Shape>{
             {4, 0}, {1, 1}, {300, 5}, {3, 37, 5, 7}, {2, 3, 32, 36}, {4, 3, 500, 500}}) {
      cases.push_back(complete(rows::packed_case(rule, shape), statistics));
    }
    cases.push_back(complete(rows::packed_case(rule, {3, 37, 9, 11}), statistics, true));
    cases.push_back(complete(rows::packed_case(rule, {2, 24, 25, 25}), statistics, true));
  }
  cases.push_back(
      complete(rows::shifted_case(rule, {6, 2, 300}, 30'000, 0.05), Statistics::of_batch));
  cases.push_back(
      complete(rows::shifted_case(rule, {1'000'000, 2}, -1e6, 3), Statistics::of_batch));
  cases.push_back(
      complete(rows::level_case(rule, {2, 2, 3000}, 7'654'321, 0.5), Statistics::of_batch));

  Case mixed = rows::mixed_case(rule, {3, 5, 24}, Scalar::f16, Scalar::bf16, Scalar::f32);
  mixed.description += " that are strided";
  mixed.problem.operands[rows::weight_operand] =
      mixed.problem.operands[rows::bias_operand] = {Scalar::f32, {{5}, {3}, 1}};
  cases.push_back(complete(mixed, Statistics::of_batch));
  return cases;
}

Case bench_case(const Benchmark& asked) {
  return complete(rows::packed_case(rule, Shape{asked.shape}, asked.type),
                  asked.form.ends_with("statistics") ? Statistics::of_batch : Statistics::given,
                  asked.form.starts_with("nhwc"));
}

std::vector<std::size_t> default_shape(const DeviceInfo& device) {
  return {device.type == DeviceType::cpu ? 16U : 128U, 256, 56, 56};
}

constexpr std::array<std::string_view, 3> forms{"nhwc", "statistics", "nhwc_statistics"};

}  // namespace

extern constinit const Contract contract{.operation = ops::batch_norm_operation,
                                         .cost = rows::cost_of<rule>,
                                         .reference = reference,
                                         .contract_cases = contract_cases,
                                         .shape_form = "NxCxHxW",
                                         .default_shape = default_shape,
                                         .forms = forms,
                                         .bench_case = bench_case};

}  // namespace weft::verify::batch_norm
