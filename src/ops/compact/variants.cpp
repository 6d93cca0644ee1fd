// Both variants count each tile's flags, scan the counts, and move the values.
#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "base/checked.hpp"
#include "kernels/compact.hpp"
#include "ops/common/operations.hpp"
#include "ops/common/operator.hpp"
#include "ops/compact/compact.hpp"

namespace weft::ops::compact {
namespace {

struct Tiling {
  const char* file;
  std::size_t group;
  std::size_t tile;
  Define define;
  std::string_view scan_variant{};
};

/// Types of one size share their kernels.
Define bits_define(std::string name, Scalar type) {
  return {std::move(name), fmt::format("u{}", 8 * size_of(type))};
}

/// The bits of which a flag that is set has one: -0.0 is not set, and NaN is.
std::uint64_t flag_mask(Scalar type) {
  return ~std::uint64_t{0} >> (64 - 8 * size_of(type) + (is_floating(type) ? 1 : 0));
}

dispatch::Plan plan_tiles(const dispatch::Problem& problem, const dispatch::Planner& planner,
                          const Tiling& tiling) {
  const Scalar flag_type = problem.operands[flags_operand].type;
  const auto stride_of = [&](std::size_t operand) {
    return problem.operands[operand].layout.strides[0];
  };
  const std::size_t length = problem.operands[values_operand].layout.shape[0];
  // Even no values have a count to write.
  const std::size_t tiles = std::max<std::size_t>(base::ceil_div(length, tiling.tile), 1);

  dispatch::Plan plan;
  const dispatch::ScratchAt ends = plan.add_scratch(tiles * sizeof(std::uint64_t));
  const kernels::FlagsParameters flags{.length = length,
                                       .flags = dispatch::OperandAt{flags_operand},
                                       .flags_offset = offset_of(problem, flags_operand),
                                       .flags_stride = stride_of(flags_operand),
                                       .flag_mask = flag_mask(flag_type)};
  dispatch::Step step{.file = tiling.file,
                      .defines = {bits_define("VALUE_TYPE", problem.operands[values_operand].type),
                                  bits_define("FLAG_TYPE", flag_type), tiling.define},
                      .kernel = kernels::count_tiles{.flags = flags, .counts = ends},
                      .geometry = GridBlock{Grid{tiles}, Block{tiling.group}}};
  plan.steps.push_back(step);

  if (tiles > 1) {
    const dispatch::Operand counts{Scalar::u64, Layout::packed({tiles})};
    dispatch::add_part(plan, planner,
                       {.operation = scan_operation,
                        .problem = {.operands = {counts, counts},
                                    .code = {dispatch::CodeRef{Operator::sum().state()}}},
                        .operands = {ends, ends},
                        .variant = tiling.scan_variant});
  }

  step.kernel = kernels::move_tiles{{.flags = flags,
                                     .ends = ends,
                                     .values = dispatch::OperandAt{values_operand},
                                     .values_offset = offset_of(problem, values_operand),
                                     .values_stride = stride_of(values_operand),
                                     .kept = dispatch::OperandAt{kept_operand},
                                     .kept_offset = offset_of(problem, kept_operand),
                                     .kept_stride = stride_of(kept_operand),
                                     .capacity = problem.operands[kept_operand].layout.shape[0],
                                     .count = dispatch::OperandAt{count_operand},
                                     .count_offset = offset_of(problem, count_operand),
                                     .count_bytes = size_of(problem.operands[count_operand].type)}};
  plan.steps.push_back(std::move(step));
  return plan;
}

dispatch::Plan plan_cpu(const dispatch::Problem& problem, dispatch::Planner& planner) {
  constexpr int tile = 1 << 15;
  return plan_tiles(problem, planner, {"ops/compact/cpu.cl", 1, tile, {"TILE", tile}});
}

dispatch::Plan plan_portable(const dispatch::Problem& problem, dispatch::Planner& planner) {
  constexpr std::size_t run = 16;
  constexpr std::size_t item_bytes = run * sizeof(std::uint16_t) + sizeof(std::uint32_t);
  const std::size_t group =
      std::min({planner.tunable("group", 256, {64, 128, 256, 512}), planner.limits.max_group_items,
                std::bit_floor(planner.limits.local_memory_bytes / item_bytes)});
  return plan_tiles(problem, planner,
                    {"ops/compact/portable.cl", group, group * run, {"GROUP", group}, "portable"});
}

}  // namespace

constinit const dispatch::Variant cpu_variant{"cpu", dispatch::needs_cpu, plan_cpu};
constinit const dispatch::Variant portable_variant{"portable", dispatch::runs_anywhere,
                                                   plan_portable};

}  // namespace weft::ops::compact
