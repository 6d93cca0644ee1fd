#include "ops/rope/rope.hpp"

#include <cmath>

#include <fmt/core.h>
#include <weft/planners.hpp>

#include "base/checked.hpp"
#include "dispatch/executor.hpp"
#include "dispatch/folded_grid.hpp"
#include "kernels/rope.hpp"
#include "ops/common/fused/rotary.hpp"
#include "ops/common/movement/walk.hpp"

namespace weft {
namespace ops {
namespace rope {
namespace {

constexpr std::size_t max_head_dim = 4096;

std::size_t head_dim_of(const dispatch::Problem& problem) {
  const Shape& shape = problem.operands[x_role].layout.shape;
  return shape[shape.rank() - 1];
}

/// With the shape of x, and the same along its last dimension; nothing if they do not broadcast.
std::optional<Layout> spread_positions(const dispatch::Problem& problem) {
  const Shape& shape = problem.operands[x_role].layout.shape;
  const Layout& given = problem.operands[positions_role].layout;
  if (given.shape.rank() >= shape.rank()) return std::nullopt;
  Layout spread{shape, shape};
  const std::size_t missing = shape.rank() - 1 - given.shape.rank();
  for (std::size_t i = 0; i < shape.rank(); ++i) {
    const bool is_repeated = i < missing || i + 1 == shape.rank() || given.shape[i - missing] == 1;
    if (!is_repeated && given.shape[i - missing] != shape[i]) return std::nullopt;
    spread.strides[i] = is_repeated ? 0 : given.strides[i - missing];
  }
  return spread;
}

void validate_operands(const dispatch::Problem& problem) {
  const dispatch::Operand &x = problem.operands[x_role], &y = problem.operands[y_role];
  const dispatch::Operand& positions = problem.operands[positions_role];
  if (!is_floating(x.type) || x.layout.shape.rank() == 0) {
    throw InvalidArgument{fmt::format("rope takes heads of floats, but 'x' is {} of {}",
                                      to_string(x.layout.shape), to_string(x.type))};
  }
  if (y.type != x.type || y.layout.shape != x.layout.shape) {
    throw InvalidArgument{fmt::format("rope: 'x' is {} of {}, but 'y' is {} of {}",
                                      to_string(x.layout.shape), to_string(x.type),
                                      to_string(y.layout.shape), to_string(y.type))};
  }
  if (!is_integer(positions.type) || size_of(positions.type) < 4) {
    throw InvalidArgument{fmt::format("rope takes positions of i32, u32, i64 or u64, not {}",
                                      to_string(positions.type))};
  }
  if (!spread_positions(problem)) {
    throw InvalidArgument{
        fmt::format("rope: 'positions' of {} do not broadcast to the heads of 'x', which is {}",
                    to_string(positions.layout.shape), to_string(x.layout.shape)),
        "for tokens x heads x columns, pass positions.with_axis(1)"};
  }
}

void validate(const dispatch::Problem& problem) {
  validate_operands(problem);
  const auto options = problem.options.as<Options>();
  const std::size_t head_dim = head_dim_of(problem);
  const std::size_t rotary_dim = options.rotary_dim != 0 ? options.rotary_dim : head_dim;
  if (rotary_dim % 2 != 0 || rotary_dim > head_dim || head_dim > max_head_dim) {
    throw InvalidArgument{fmt::format("rope: cannot turn {} columns of {}", rotary_dim, head_dim),
                          fmt::format("turn an even number, in a head of up to {}", max_head_dim)};
  }
  if (options.pairing != RopePairing::halves && options.pairing != RopePairing::interleaved) {
    throw InvalidArgument{
        fmt::format("rope: there is no pairing number {}", static_cast<int>(options.pairing))};
  }
  if (!std::isfinite(options.base()) || options.base() < 1)
    throw InvalidArgument{fmt::format("rope: 'base' is {}, but must be 1 or more", options.base())};
  const dispatch::Operand& frequencies = problem.operands[frequencies_role];
  if (frequencies.is_given() &&
      (frequencies.type != Scalar::f32 || frequencies.layout.shape != Shape{rotary_dim / 2})) {
    throw InvalidArgument{fmt::format("rope: 'frequencies' is {} of {}, but must be {} of f32",
                                      to_string(frequencies.layout.shape),
                                      to_string(frequencies.type), rotary_dim / 2)};
  }
}

/// A step without a kernel or a geometry, and its parameters. The walk follows `leader`.
std::pair<dispatch::Step, kernels::RopeParameters> rope_step(
    const char* file, const dispatch::Problem& problem, std::size_t movement::PerArray::*leader) {
  const Layout &x = problem.operands[x_role].layout, &y = problem.operands[y_role].layout;
  const dispatch::Operand& frequencies = problem.operands[frequencies_role];
  const std::size_t last = x.shape.rank() - 1;
  movement::Walk walk = movement::walk_around(last, y, x, spread_positions(problem).value());
  walk.simplify(leader);
  dispatch::Step step = walk_step(file, walk);
  const auto options = problem.options.as<Options>();
  fused::add_rotation(step, problem.operands[x_role].type, problem.operands[positions_role].type,
                      options.pairing, pairs_of(problem),
                      frequencies.is_given() ? std::nullopt : std::optional{options.base()});
  return {step,
          {.walk = walk_parameters(walk),
           .heads = walk.count(),
           .x = dispatch::OperandAt{x_role},
           .x_offset = offset_of(problem, x_role),
           .x_stride = x.strides[last],
           .y = dispatch::OperandAt{y_role},
           .y_offset = offset_of(problem, y_role),
           .y_stride = y.strides[last],
           .positions = dispatch::OperandAt{positions_role},
           .positions_offset = offset_of(problem, positions_role),
           .frequencies = dispatch::OperandAt{frequencies_role},
           .frequencies_offset = offset_of(problem, frequencies_role),
           .frequencies_stride = frequencies.is_given() ? frequencies.layout.strides[0] : 0,
           .pairs = pairs_of(problem),
           .head_dim = head_dim_of(problem)}};
}

std::size_t heads_of(const dispatch::Problem& problem) {
  return problem.operands[x_role].layout.count() / head_dim_of(problem);
}

/// For a call that a graph has fused with the append. A CPU's plain kernel shares each angle among
/// the heads, which soon outweighs a launch.
std::optional<dispatch::Plan> plan_with_append(const dispatch::Problem& problem,
                                               const dispatch::Planner& planner) {
  const geometry::DeviceLimits& limits = planner.limits;
  const Layout& x = problem.operands[fused::source_place].layout;
  if (!fused::parts_of(problem).rotary || x.count() > (limits.is_cpu ? 1U << 14 : 1U << 31) ||
      x.shape[0] > limits.max_groups[1])
    return std::nullopt;
  std::vector<dispatch::Vararg> rotary;
  fused::add_rotary_arguments(rotary, problem);
  const std::size_t token_pairs = x.shape[1] * x.shape[2] / 2;
  const std::size_t group = std::min<std::size_t>(128, limits.max_group_items);
  dispatch::Step step{
      .file = "ops/rope/append.cl",
      .kernel = kernels::rope_append{.rotary = std::move(rotary),
                                     .x = dispatch::OperandAt{fused::source_place},
                                     .x_offset = offset_of(problem, fused::source_place),
                                     .x_strides = dispatch::PerDimension{x.strides[0], x.strides[1],
                                                                         x.strides[2]},
                                     .token_pairs = token_pairs},
      .geometry = GridBlock{Grid{base::ceil_div(token_pairs, group), x.shape[0]}, Block{group, 1}}};
  fused::add_rotary(step, problem);
  return dispatch::Plan{{std::move(step)}};
}

dispatch::Plan plan_portable(const dispatch::Problem& problem, dispatch::Planner& planner) {
  if (auto plan = plan_with_append(problem, planner)) return std::move(*plan);
  auto [step, parameters] = rope_step("ops/rope/portable.cl", problem, &movement::PerArray::to);
  const std::size_t team = planner.tunable(
      "team", std::min<std::size_t>(std::bit_ceil(pairs_of(problem)), 16), {4, 8, 16, 32, 64});
  const std::size_t group = std::min<std::size_t>(256, planner.limits.max_group_items);
  step.defines.emplace_back("TEAM", team);
  step.kernel = kernels::rope_teams{parameters};
  dispatch::set_folded_grid(step, base::ceil_div(heads_of(problem) * team, group), group,
                            planner.limits);
  return {{std::move(step)}};
}

/// Heads that share a position come together.
dispatch::Plan plan_cpu(const dispatch::Problem& problem, dispatch::Planner& planner) {
  if (auto plan = plan_with_append(problem, planner)) return std::move(*plan);
  auto [step, parameters] = rope_step("ops/rope/cpu.cl", problem, &movement::PerArray::indices);
  const std::size_t share = planner.tunable("share", 256, {64, 256, 1024, 4096});
  step.kernel = kernels::rope_shares{.rope = parameters, .share = share};
  step.geometry = geometry::cover_tiles(Extent{heads_of(problem)}, Extent{share}, Block{1});
  return {{std::move(step)}};
}

constexpr std::array<std::string_view, 4> operand_names{"x", "positions", "frequencies", "y"};
constexpr dispatch::Variant cpu_variant{"cpu", dispatch::needs_cpu, plan_cpu};
constexpr dispatch::Variant portable_variant{"portable", dispatch::runs_anywhere, plan_portable};
constexpr std::array variants{&cpu_variant, &portable_variant};

}  // namespace

std::size_t pairs_of(const dispatch::Problem& problem) {
  const std::size_t rotary_dim = problem.options.as<Options>().rotary_dim;
  return (rotary_dim != 0 ? rotary_dim : head_dim_of(problem)) / 2;
}

}  // namespace rope

extern constinit const dispatch::Operation rope_operation{.name = "rope",
                                                          .operands = rope::operand_names,
                                                          .inputs = 3,
                                                          .works_in_place = true,
                                                          .only_writes_outputs = true,
                                                          .variants = rope::variants,
                                                          .validate = rope::validate};

}  // namespace ops

Event rope(Queue& queue, const View& x, const View& positions, const View& y,
           const RopeOptions& options) {
  const std::array views{&x, &positions, options.frequencies ? &*options.frequencies : nullptr, &y};
  return dispatch::execute(
      queue, {.operation = ops::rope_operation,
              .views = views,
              .options = ops::rope::Options{options.pairing, options.rotary_dim,
                                            std::bit_cast<std::int64_t>(options.base)},
              .variant = options.variant});
}

}  // namespace weft
