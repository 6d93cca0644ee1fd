#include "ops/random/random.hpp"

#include <fmt/core.h>
#include <weft/planners.hpp>

#include "base/checked.hpp"
#include "base/scalar.hpp"
#include "dispatch/executor.hpp"
#include "dispatch/folded_grid.hpp"
#include "kernels/random.hpp"
#include "ops/common/movement/walk.hpp"
#include "ops/common/random_source.hpp"

namespace weft {
namespace ops {
namespace random {
namespace {

void validate(const dispatch::Problem& problem) {
  validate_step("random", problem.operands[step_role]);
  const Scalar type = problem.operands[out_role].type;
  const auto [distribution, is_bounded] = problem.options.as<Options>();
  if (distribution < Distribution::uniform || distribution > Distribution::integer) {
    throw InvalidArgument{
        fmt::format("random: there is no distribution number {}", static_cast<int>(distribution))};
  }
  if ((distribution == Distribution::integer) != is_integer(type)) {
    throw InvalidArgument{
        fmt::format("random: that distribution has no numbers of {}", to_string(type)),
        "'uniform' and 'normal' give floats, and 'integer' integers"};
  }
}

void check_bounds(Scalar type, const RandomOptions& options) {
  if (!options.high && options.low == 0) return;
  if (!is_integer(type)) {
    throw InvalidArgument{"random: 'low' and 'high' are for integers",
                          "scale floats with evaluate"};
  }
  if (!options.high || options.low >= *options.high)
    throw InvalidArgument{fmt::format("random: 'high' must be more than 'low', {}", options.low)};
  const std::size_t spare_bits = 64 - 8 * size_of(type);
  const bool is_signed = is_signed_integer(type);
  const std::uint64_t most = UINT64_MAX >> spare_bits >> (is_signed ? 1 : 0);
  if (options.low < (is_signed ? INT64_MIN >> spare_bits : 0) ||
      std::cmp_greater(*options.high - 1, most)) {
    throw InvalidArgument{fmt::format("random: {} does not hold the integers from {} up to {}",
                                      to_string(type), options.low, *options.high)};
  }
}

/// A step without a kernel or a geometry, and its parameters.
std::pair<dispatch::Step, kernels::DrawParameters> draw_step(const char* file,
                                                             const dispatch::Problem& problem) {
  const auto& [type, layout] = problem.operands[out_role];
  const movement::Walk walk = movement::row_major_walk(layout);
  const std::size_t draws = draws_of(problem);
  const bool is_aligned = layout.is_packed() && layout.offset % draws == 0;
  dispatch::Step step = walk_step(file, walk);
  step.defines.insert(
      step.defines.end(),
      {dispatch::type_define("TYPE", type),
       {"DISTRIBUTION", static_cast<int>(problem.options.as<Options>().distribution)},
       {"DRAWS", draws},
       {"IS_ALIGNED", is_aligned}});
  return {step,
          {.walk = walk_parameters(walk),
           .out = dispatch::OperandAt{out_role},
           .out_offset = offset_of(problem, out_role),
           .count = layout.count(),
           .seed = dispatch::ScalarAt{seed_role},
           .stream = dispatch::ScalarAt{stream_role},
           .first_block = dispatch::ScalarAt{first_block_role},
           .step = dispatch::OperandAt{step_role},
           .step_offset = offset_of(problem, step_role),
           .low = dispatch::ScalarAt{low_role},
           .range = dispatch::ScalarAt{range_role}}};
}

dispatch::Plan plan_portable(const dispatch::Problem& problem, dispatch::Planner& planner) {
  auto [step, parameters] = draw_step("ops/random/portable.cl", problem);
  step.kernel = kernels::random_blocks{parameters};
  const std::size_t group = std::min(planner.tunable("group", 256, {64, 128, 256, 512, 1024}),
                                     planner.limits.max_group_items);
  const std::size_t count = problem.operands[out_role].layout.count();
  dispatch::set_folded_grid(step, base::ceil_div(count, group * draws_of(problem)), group,
                            planner.limits);
  return {{std::move(step)}};
}

dispatch::Plan plan_cpu(const dispatch::Problem& problem, dispatch::Planner& planner) {
  auto [step, parameters] = draw_step("ops/random/cpu.cl", problem);
  const std::size_t share = 1024 * planner.tunable("share_ki", 16, {4, 16, 64, 256});
  step.kernel = kernels::random_shares{.draw = parameters, .share = share};
  step.geometry = geometry::cover_tiles(Extent{problem.operands[out_role].layout.count()},
                                        Extent{share}, Block{1});
  return {{std::move(step)}};
}

constexpr std::array<std::string_view, 2> operand_names{"step", "out"};
constexpr dispatch::Variant cpu_variant{"cpu", dispatch::needs_cpu, plan_cpu};
constexpr dispatch::Variant portable_variant{"portable", dispatch::runs_anywhere, plan_portable};
constexpr std::array variants{&cpu_variant, &portable_variant};

}  // namespace

std::size_t draws_of(const dispatch::Problem& problem) {
  const bool is_wide =
      size_of(problem.operands[out_role].type) == 8 || problem.options.as<Options>().is_bounded;
  return is_wide ? 2 : 4;
}

}  // namespace random

extern constinit const dispatch::Operation random_operation{.name = "random",
                                                            .operands = random::operand_names,
                                                            .inputs = 1,
                                                            .only_writes_outputs = true,
                                                            .variants = random::variants,
                                                            .validate = random::validate};

}  // namespace ops

Event random(Queue& queue, const View& out, const RandomOptions& options) {
  ops::random::check_bounds(out.type(), options);
  const RandomSource& source = options.source;
  const std::array views{source.step ? &*source.step : nullptr, &out};
  const auto low = static_cast<std::uint64_t>(options.low);
  const Distribution distribution = options.distribution.value_or(
      is_integer(out.type()) ? Distribution::integer : Distribution::uniform);
  return dispatch::execute(queue,
                           {.operation = ops::random_operation,
                            .views = views,
                            .scalars = {source.seed, source.stream, options.first_block, low,
                                        static_cast<std::uint64_t>(options.high.value_or(0)) - low},
                            .options = ops::random::Options{distribution, options.high.has_value()},
                            .variant = options.variant});
}

}  // namespace weft
