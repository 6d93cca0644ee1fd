// Attention in three steps, with all the scores in memory: what the other variants are measured by.
#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "ops/attention/job.hpp"
#include "ops/common/operations.hpp"

namespace weft::ops::attention {
namespace {

/// GEMM takes operands of one type, and would bring a NaN beyond the bounds into the result.
bool must_pack(const Sizes& sizes, Role role) {
  return sizes.key_type != sizes.type || (role == value && (sizes.window || sizes.has_lengths));
}

std::string why_not_naive(const dispatch::Problem& problem, const DeviceInfo& device) {
  constexpr std::size_t mebibyte = 1 << 20;
  const Sizes sizes{problem};
  const std::size_t room = std::min(device.max_allocation_bytes,
                                    device.shares_host_memory || device.type == DeviceType::cpu
                                        ? 256 * mebibyte
                                        : device.global_memory_bytes / 8);
  const std::size_t scores = sizes.batches * sizes.heads * sizes.queries * sizes.keys;
  const std::size_t values = must_pack(sizes, value) ? problem.operands[value].layout.count() : 0;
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
  // The copy of v takes the place of k's.
  std::optional<dispatch::ScratchAt> packed;
  const auto for_gemm = [&](Role role) -> std::pair<dispatch::Operand, dispatch::Memory> {
    if (!must_pack(sizes, role)) return {operand(role), OperandAt{role}};
    const Layout layout = Layout::packed(problem.operands[role].layout.shape);
    if (!packed) packed = plan.add_scratch(layout.count() * size_of(sizes.type));
    if (layout.count() > 0) {
      add_step(kernels::attention_pack{.job = job_parameters(problem),
                                       .from = tensor_parameters(problem, role),
                                       .packed = *packed,
                                       .count = layout.count()},
               layout.count());
    }
    return {by_key_head({sizes.type, layout}, sizes.key_heads), *packed};
  };

  const dispatch::ScratchAt scores = plan.add_scratch(count * sizeof(float));
  const auto [keys, key_memory] = for_gemm(key);
  add_part(plan, planner,
           {.operation = gemm_operation,
            .problem = {{operand(query), transposed(keys), {}, all_scores}},
            .operands = {OperandAt{query}, key_memory, no_bias, scores},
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

  const auto [values, value_memory] = for_gemm(value);
  add_part(plan, planner,
           {.operation = gemm_operation,
            .problem = {{dispatch::Operand{sizes.type, square}, values, {}, operand(output)}},
            .operands = {weights, value_memory, no_bias, OperandAt{output}},
            .scalars = {1.0, 0.0}});
  return plan;
}

}  // namespace

constinit const dispatch::Variant naive_variant{"naive", why_not_naive, plan_naive};

}  // namespace weft::ops::attention
