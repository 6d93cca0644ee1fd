#include "ops/sample/sample.hpp"

#include <cmath>
#include <limits>

#include <fmt/core.h>
#include <weft/ops/sample.hpp>

#include "base/checked.hpp"
#include "dispatch/executor.hpp"
#include "dispatch/folded_grid.hpp"
#include "kernels/sample.hpp"
#include "ops/common/movement/walk.hpp"
#include "ops/common/nvidia/nvidia.hpp"
#include "ops/common/operations.hpp"
#include "ops/common/ordering.hpp"
#include "ops/common/random_source.hpp"

namespace weft {
namespace ops {
namespace sample {
namespace {

void validate(const dispatch::Problem& problem) {
  validate_step("sample", problem.operands[step_role]);
  const auto& [type, logits] = problem.operands[logits_role];
  const dispatch::Operand& tokens = problem.operands[tokens_role];
  const std::size_t rank = logits.shape.rank();
  if (!is_floating(type) || rank == 0 || logits.shape[rank - 1] == 0) {
    throw InvalidArgument{fmt::format("sample takes rows of floats, but 'logits' is {} of {}",
                                      to_string(logits.shape), to_string(type))};
  }
  const Shape rows = logits.shape.without(rank - 1);
  const bool is_one = rank == 1 && tokens.layout.count() == 1;
  if (!is_integer(tokens.type) || size_of(tokens.type) < 4 ||
      (tokens.layout.shape != rows && !is_one)) {
    throw InvalidArgument{fmt::format("sample: for 'logits' of {}, 'tokens' cannot be {} of {}",
                                      to_string(logits.shape), to_string(tokens.layout.shape),
                                      to_string(tokens.type)),
                          "give it an i32, u32, i64 or u64 for each row"};
  }
}

/// `top_k` of that variant sorts the candidates, or only finds the largest if all may be drawn. One
/// more launch draws among them.
dispatch::Plan plan_with(std::string_view variant, const dispatch::Problem& problem,
                         const dispatch::Planner& planner) {
  const dispatch::Operand& logits = problem.operands[logits_role];
  const dispatch::Operand& tokens = problem.operands[tokens_role];
  const std::size_t k = candidates_of(problem), rows = tokens.layout.count();
  Shape shape = logits.layout.shape;
  const bool is_sorted = !problem.options.as<Options>().draws_from_all;
  shape[shape.rank() - 1] = is_sorted ? k : 1;
  const Layout kept = Layout::packed(shape);

  dispatch::Plan plan;
  const auto add_array = [&](std::size_t bytes_each) {
    return plan.add_scratch(base::checked_multiply(kept.count(), bytes_each, "sample's scratch"));
  };
  const dispatch::ScratchAt values = add_array(size_of(logits.type));
  const dispatch::ScratchAt indices = add_array(sizeof(std::uint32_t));
  add_part(plan, planner,
           {.operation = top_k_operation,
            .problem = {.operands = {logits, {logits.type, kept}, {Scalar::u32, kept}},
                        .options = TopKProblem{.descending = true}},
            .operands = {dispatch::OperandAt{logits_role}, values, indices},
            .variant = variant});

  dispatch::Memory candidates = values;
  if (!is_sorted && logits.layout.is_packed()) {
    candidates = dispatch::OperandAt{logits_role};
  } else if (!is_sorted) {
    candidates = plan.add_scratch(
        base::checked_multiply(logits.layout.count(), size_of(logits.type), "sample's scratch"));
    add_part(plan, planner,
             {.operation = copy_operation,
              .problem = {{logits, {logits.type, Layout::packed(logits.layout.shape)}}},
              .operands = {dispatch::OperandAt{logits_role}, candidates}});
  }
  const bool is_in_place = std::holds_alternative<dispatch::OperandAt>(candidates);

  const movement::Walk walk = movement::row_major_walk(tokens.layout);
  const std::size_t group =
      std::min<std::size_t>(k <= 1024 ? 32 : 256, planner.limits.max_group_items);
  dispatch::Step step = walk_step("ops/sample/pick.cl", walk);
  step.defines.insert(step.defines.end(), {dispatch::type_define("TYPE", logits.type),
                                           {"TOKEN", size_of(tokens.type) == 8 ? "ulong" : "uint"},
                                           {"IS_SORTED", is_sorted},
                                           {"GROUP_SIZE", group}});
  step.kernel = kernels::pick_tokens{
      .walk = walk_parameters(walk),
      .rows = rows,
      .k = k,
      .logits = candidates,
      .logits_offset = offset_in(candidates, is_in_place ? logits.layout.offset : 0),
      .likeliest = values,
      .likeliest_tokens = indices,
      .sharpness = dispatch::ScalarAt{sharpness_role},
      .top_p = dispatch::ScalarAt{top_p_role},
      .seed = dispatch::ScalarAt{seed_role},
      .stream = dispatch::ScalarAt{stream_role},
      .step = dispatch::OperandAt{step_role},
      .step_offset = offset_of(problem, step_role),
      .tokens = dispatch::OperandAt{tokens_role},
      .tokens_offset = offset_of(problem, tokens_role)};
  dispatch::set_folded_grid(step, rows, group, planner.limits);
  plan.steps.push_back(std::move(step));
  return plan;
}

dispatch::Plan plan_nvidia(const dispatch::Problem& problem, dispatch::Planner& planner) {
  return plan_with("nvidia", problem, planner);
}

dispatch::Plan plan_cpu(const dispatch::Problem& problem, dispatch::Planner& planner) {
  return plan_with("cpu", problem, planner);
}

dispatch::Plan plan_portable(const dispatch::Problem& problem, dispatch::Planner& planner) {
  return plan_with("portable", problem, planner);
}

constexpr std::array<std::string_view, 3> operand_names{"logits", "step", "tokens"};
constexpr dispatch::Variant nvidia_variant{"nvidia", nvidia::needs_volta, plan_nvidia};
constexpr dispatch::Variant cpu_variant{"cpu", dispatch::needs_cpu, plan_cpu};
constexpr dispatch::Variant portable_variant{"portable", dispatch::runs_anywhere, plan_portable};
constexpr std::array variants{&nvidia_variant, &cpu_variant, &portable_variant};

}  // namespace

std::size_t candidates_of(const dispatch::Problem& problem) {
  const Shape& shape = problem.operands[logits_role].layout.shape;
  const std::size_t top_k = problem.options.as<Options>().top_k, all = shape[shape.rank() - 1];
  return top_k != 0 ? std::min(top_k, all) : all;
}

}  // namespace sample

extern constinit const dispatch::Operation sample_operation{.name = "sample",
                                                            .operands = sample::operand_names,
                                                            .inputs = 2,
                                                            .only_writes_outputs = true,
                                                            .variants = sample::variants,
                                                            .validate = sample::validate};

}  // namespace ops

Event sample(Queue& queue, const View& logits, const View& tokens, const SampleOptions& options) {
  if (!std::isfinite(options.temperature) || options.temperature < 0) {
    throw InvalidArgument{
        fmt::format("sample: 'temperature' is {}, but must be 0 or more", options.temperature)};
  }
  if (std::isnan(options.top_p) || options.top_p < 0 || options.top_p > 1)
    throw InvalidArgument{
        fmt::format("sample: 'top_p' is {}, but must be from 0 to 1", options.top_p)};
  const bool is_greedy = options.temperature < std::numeric_limits<float>::min();
  const RandomSource& source = options.source;
  const std::array views{&logits, source.step ? &*source.step : nullptr, &tokens};
  return dispatch::execute(
      queue,
      {.operation = ops::sample_operation,
       .views = views,
       .scalars = {is_greedy ? 1.0 : 1 / options.temperature, options.top_p, source.seed,
                   source.stream},
       .options = ops::sample::Options{is_greedy ? 1 : options.top_k,
                                       !is_greedy && options.top_k == 0 && options.top_p == 1},
       .variant = options.variant});
}

}  // namespace weft
