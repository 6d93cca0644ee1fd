// Attention in three steps, with all the scores in memory: what the other variants are measured by.
#include <algorithm>

#include <fmt/core.h>

#include "kernels/attention.hpp"
#include "ops/attention/attention.hpp"
#include "ops/common/operations.hpp"

namespace weft::ops::attention {
namespace {

std::string why_not_naive(const dispatch::Problem& problem, const DeviceInfo& device) {
  constexpr std::size_t mebibyte = 1 << 20;
  const Sizes sizes{problem};
  const std::size_t room = std::min(device.max_allocation_bytes,
                                    device.shares_host_memory || device.type == DeviceType::cpu
                                        ? 256 * mebibyte
                                        : device.global_memory_bytes / 8);
  const std::size_t scores = sizes.batches * sizes.heads * sizes.queries * sizes.keys;
  if (scores <= room / sizeof(float)) return {};
  return fmt::format("its scores would take {} MiB, and it keeps to {}",
                     scores / (mebibyte / sizeof(float)), room / mebibyte);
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
  const auto add_step = [&](const dispatch::KernelCall& kernel) {
    plan.steps.push_back({.file = "ops/attention/naive.cl",
                          .defines = {dispatch::type_define("TYPE", sizes.type)},
                          .kernel = kernel,
                          .geometry = AtLeast{count}});
  };
  const dispatch::ScratchAt scores = plan.add_scratch(count * sizeof(float));
  add_part(plan, planner,
           {.operation = gemm_operation,
            .problem = {{operand(query), transposed(operand(key)), {}, all_scores}},
            .operands = {OperandAt{query}, OperandAt{key}, no_bias, scores},
            .scalars = {natural_scale, 0.0}});

  if (sizes.causal && count > 0) {
    add_step(kernels::attention_mask{.scores = scores,
                                     .count = count,
                                     .queries = sizes.queries,
                                     .keys = sizes.keys,
                                     .causal_offset = sizes.causal_offset()});
  }
  add_part(plan, planner,
           {.operation = softmax_operation,
            .problem = {{all_scores, all_scores}},
            .operands = {scores, scores}});
  dispatch::ScratchAt weights = scores;
  if (sizes.type != Scalar::f32 && count > 0) {
    weights = plan.add_scratch(count * size_of(sizes.type));
    add_step(kernels::attention_round{.weights = scores, .rounded = weights, .count = count});
  }

  add_part(
      plan, planner,
      {.operation = gemm_operation,
       .problem = {{dispatch::Operand{sizes.type, square}, operand(value), {}, operand(output)}},
       .operands = {weights, OperandAt{value}, no_bias, OperandAt{output}},
       .scalars = {1.0, 0.0}});
  return plan;
}

}  // namespace

constinit const dispatch::Variant naive_variant{"naive", why_not_naive, plan_naive};

}  // namespace weft::ops::attention
