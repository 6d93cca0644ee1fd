// Every variant follows path.cl: find the tiles, multiply them, and add their carries.
#include <algorithm>
#include <bit>

#include "base/checked.hpp"
#include "kernels/spmv.hpp"
#include "ops/common/nvidia/nvidia.hpp"
#include "ops/spmv/spmv.hpp"

namespace weft::ops::spmv {
namespace {

struct Tiling {
  const char* file;
  std::size_t group;
  std::size_t steps;
  std::vector<Define> defines;
};

/// As the indices' type holds it. A matrix with no columns has no entries either.
std::size_t last_column(const dispatch::Problem& problem) {
  const std::size_t index_bytes = size_of(problem.operands[csr::indices_operand].type);
  return std::min(problem.operands[x_operand].layout.count() - 1,
                  ~std::size_t{0} >> (64 - 8 * index_bytes));
}

dispatch::Plan plan_path(const dispatch::Problem& problem, const Tiling& tiling) {
  const dispatch::Operand& values = problem.operands[values_operand];
  const csr::Sizes sizes{problem};
  const std::size_t tiles = base::ceil_div(sizes.rows + sizes.entries, tiling.steps);
  dispatch::Step common = csr::step(problem, tiling.file);
  common.defines.insert(common.defines.end(), tiling.defines.begin(), tiling.defines.end());
  common.defines.insert(common.defines.end(),
                        {dispatch::type_define("TYPE", values.type), {"GROUP", tiling.group}});

  dispatch::Plan plan;
  const auto launch = [&](dispatch::KernelCall kernel, std::size_t groups) {
    dispatch::Step& step = plan.steps.emplace_back(common);
    step.kernel = std::move(kernel);
    step.geometry = GridBlock{Grid{groups}, Block{tiling.group}};
  };
  const kernels::PathParameters path{
      .csr = csr::parameters(problem),
      .tile_steps = tiling.steps,
      .tiles = tiles,
      .first_rows = plan.add_scratch((tiles + 1) * sizeof(std::uint64_t))};
  const kernels::ResultParameters result{.path = path,
                                         .carries = plan.add_scratch(tiles * size_of(values.type)),
                                         .y = dispatch::OperandAt{y_operand},
                                         .y_start = offset_of(problem, y_operand),
                                         .y_stride = problem.operands[y_operand].layout.strides[0],
                                         .alpha = dispatch::ScalarAt{alpha_scalar}};
  const kernels::ProductParameters product{
      .result = result,
      .beta = dispatch::ScalarAt{beta_scalar},
      .values = dispatch::OperandAt{values_operand},
      .values_start = offset_of(problem, values_operand),
      .x = dispatch::OperandAt{x_operand},
      .x_start = offset_of(problem, x_operand),
      .x_stride = problem.operands[x_operand].layout.strides[0],
      .last_column = last_column(problem)};

  launch(kernels::find_tiles{path}, base::ceil_div(tiles + 1, tiling.group));
  launch(kernels::multiply_tiles{product}, tiles);
  if (tiles > 1) launch(kernels::add_carries{result}, base::ceil_div(tiles, tiling.group));
  return plan;
}

Tiling choose_gpu_tiling(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const std::size_t number_bytes = size_of(problem.operands[values_operand].type);
  const std::size_t run = planner.tunable("run", 9, {3, 5, 7, 9, 11, 15});
  // A run of sums, its bits, and a Tail.
  const std::size_t item_bytes = (run + 2) * number_bytes + sizeof(std::uint32_t);
  const std::size_t group = std::min(
      {planner.tunable("group", 128, {32, 64, 128, 256, 512}), planner.limits.max_group_items,
       std::bit_floor(planner.limits.local_memory_bytes / item_bytes)});
  return {"ops/spmv/tiled.cl", group, group * run, {{"RUN", run}}};
}

dispatch::Plan plan_nvidia(const dispatch::Problem& problem, dispatch::Planner& planner) {
  Tiling tiling = choose_gpu_tiling(problem, planner);
  tiling.defines.emplace_back("WEFT_USE_PTX");
  return plan_path(problem, tiling);
}

dispatch::Plan plan_cpu(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const std::size_t steps = planner.tunable("tile_steps", 1 << 16, {1 << 14, 1 << 16, 1 << 18});
  const std::size_t block = planner.tunable("block", 256, {64, 128, 256, 512, 1024, 2048});
  return plan_path(problem, {"ops/spmv/cpu.cl", 1, steps, {{"BLOCK", block}}});
}

dispatch::Plan plan_portable(const dispatch::Problem& problem, dispatch::Planner& planner) {
  return plan_path(problem, choose_gpu_tiling(problem, planner));
}

}  // namespace

constinit const dispatch::Variant nvidia_variant{"nvidia", nvidia::needs_volta, plan_nvidia};
constinit const dispatch::Variant cpu_variant{"cpu", dispatch::needs_cpu, plan_cpu};
constinit const dispatch::Variant portable_variant{"portable", dispatch::runs_anywhere,
                                                   plan_portable};

}  // namespace weft::ops::spmv
