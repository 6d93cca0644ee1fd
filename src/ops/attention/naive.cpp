// Attention in three steps, with all the scores in memory: what the other variants are measured by.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "ops/attention/job.hpp"
#include "ops/common/operations.hpp"

namespace weft::ops::attention {
namespace {

/// GEMM would bring a NaN beyond the bounds into the result, so it gets a copy of v without them.
bool copies_values(const Sizes& sizes) {
  return sizes.window || sizes.has_lengths;
}

std::string why_not_naive(const dispatch::Problem& problem, const DeviceInfo& device) {
  constexpr std::size_t mebibyte = 1 << 20;
  const Sizes sizes{problem};
  const std::size_t room = std::min(device.max_allocation_bytes,
                                    device.shares_host_memory || device.type == DeviceType::cpu
                                        ? 256 * mebibyte
                                        : device.global_memory_bytes / 8);
  const std::size_t scores = sizes.batches * sizes.heads * sizes.queries * sizes.keys;
  const std::size_t values = copies_values(sizes) ? problem.operands[value].layout.count() : 0;
  if (std::max(scores, values) <= room / sizeof(float)) return {};
  return fmt::format("its {} would take {} MiB, and it keeps to {}",
                     scores >= values ? "scores" : "copy of v",
                     std::max(scores, values) / (mebibyte / sizeof(float)), room / mebibyte);
}

/// With the heads in two dimensions, so that GEMM can broadcast a key head over its query heads.
dispatch::Operand by_key_head(dispatch::Operand operand, std::size_t key_heads) {
  Layout& layout = operand.layout;
  const std::size_t gqa_group = layout.shape[head_axis] / key_heads;
  layout.shape[head_axis] = gqa_group;
  layout.shape = layout.shape.with(head_axis, key_heads);
  layout.strides = layout.strides.with(head_axis, layout.strides[head_axis] * gqa_group);
  return operand;
}

dispatch::Operand transposed(dispatch::Operand operand) {
  for (Shape* numbers : {&operand.layout.shape, &operand.layout.strides})
    std::swap((*numbers)[numbers->rank() - 2], (*numbers)[numbers->rank() - 1]);
  return operand;
}

dispatch::Plan plan_naive(const dispatch::Problem& problem, dispatch::Planner& planner) {
  using dispatch::OperandAt;
  const Sizes sizes{problem};
  const auto operand = [&](Role role) {
    return by_key_head(problem.operands[role], sizes.key_heads);
  };
  const Layout square = Layout::packed(
      {sizes.batches, sizes.key_heads, sizes.gqa_group(), sizes.queries, sizes.keys});
  const dispatch::Operand all_scores{Scalar::f32, square};
  const std::size_t count = square.count();
  const dispatch::Memory no_bias = nullptr;

  dispatch::Plan plan;
  const auto add_step = [&](const dispatch::KernelCall& kernel, std::size_t items) {
    plan.steps.push_back({.file = "ops/attention/naive.cl",
                          .defines = job_defines(problem),
                          .kernel = kernel,
                          .geometry = AtLeast{items}});
  };
  const dispatch::ScratchAt scores = plan.add_scratch(count * sizeof(float));
  add_part(plan, planner,
           {.operation = gemm_operation,
            .problem = {{operand(query), transposed(operand(key)), {}, all_scores}},
            .operands = {OperandAt{query}, OperandAt{key}, no_bias, scores},
            .scalars = {natural_scale, 0.0}});

  if ((sizes.causal || sizes.has_bounds()) && count > 0) {
    add_step(
        kernels::attention_mask{.job = job_parameters(problem), .scores = scores, .count = count},
        count);
  }
  add_part(plan, planner,
           {.operation = softmax_operation,
            .problem = {{all_scores, all_scores}},
            .operands = {scores, scores}});
  dispatch::ScratchAt weights = scores;
  if (sizes.type != Scalar::f32 && count > 0) {
    weights = plan.add_scratch(count * size_of(sizes.type));
    add_step(kernels::attention_round{.weights = scores, .rounded = weights, .count = count},
             count);
  }

  dispatch::Operand values = problem.operands[value];
  dispatch::Memory value_memory = OperandAt{value};
  if (const std::size_t numbers = values.layout.count(); copies_values(sizes) && numbers > 0) {
    values.layout = Layout::packed(values.layout.shape);
    value_memory = plan.add_scratch(numbers * size_of(values.type));
    add_step(
        kernels::attention_copy_values{
            .job = job_parameters(problem), .copy = value_memory, .count = numbers},
        numbers);
  }
  add_part(plan, planner,
           {.operation = gemm_operation,
            .problem = {{dispatch::Operand{sizes.type, square},
                         by_key_head(values, sizes.key_heads),
                         {},
                         operand(output)}},
            .operands = {weights, value_memory, no_bias, OperandAt{output}},
            .scalars = {1.0, 0.0}});
  return plan;
}

}  // namespace

constinit const dispatch::Variant naive_variant{"naive", why_not_naive, plan_naive};

}  // namespace weft::ops::attention
