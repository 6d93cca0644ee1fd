// Every variant follows path.cl: find the tiles, multiply them, and add their carries.
#include <algorithm>
#include <bit>

#include "base/checked.hpp"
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

void pass_vector(dispatch::Step& step, const dispatch::Problem& problem, std::size_t operand) {
  const Layout& layout = problem.operands[operand].layout;
  step.arguments.insert(step.arguments.end(), {dispatch::OperandAt{operand},
                                               offset_of(problem, operand), layout.strides[0]});
}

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
  const auto groups = [&](std::size_t count) {
    return GridBlock{Grid{count}, Block{tiling.group}};
  };
  dispatch::Plan plan;

  dispatch::Step find = csr::step(problem, tiling.file, "find_tiles");
  find.defines.insert(find.defines.end(), tiling.defines.begin(), tiling.defines.end());
  find.defines.insert(find.defines.end(),
                      {dispatch::type_define("TYPE", values.type), {"GROUP", tiling.group}});
  find.geometry = groups(base::ceil_div(tiles + 1, tiling.group));
  find.arguments.insert(
      find.arguments.end(),
      {tiling.steps, tiles, plan.add_scratch((tiles + 1) * sizeof(std::uint64_t))});

  dispatch::Step carry = find;
  carry.kernel = "add_carries";
  carry.geometry = groups(base::ceil_div(tiles, tiling.group));
  carry.arguments.emplace_back(plan.add_scratch(tiles * size_of(values.type)));
  pass_vector(carry, problem, y_operand);
  carry.arguments.emplace_back(dispatch::ScalarAt{alpha_scalar});

  dispatch::Step multiply = carry;
  multiply.kernel = "multiply_tiles";
  multiply.geometry = groups(tiles);
  multiply.arguments.insert(multiply.arguments.end(),
                            {dispatch::ScalarAt{beta_scalar}, dispatch::OperandAt{values_operand},
                             offset_of(problem, values_operand)});
  pass_vector(multiply, problem, x_operand);
  multiply.arguments.emplace_back(last_column(problem));

  plan.steps = {std::move(find), std::move(multiply)};
  if (tiles > 1) plan.steps.push_back(std::move(carry));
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

constinit const dispatch::Variant nvidia_variant{"nvidia", nvidia::needs_ptx, plan_nvidia};
constinit const dispatch::Variant cpu_variant{"cpu", dispatch::needs_cpu, plan_cpu};
constinit const dispatch::Variant portable_variant{"portable", dispatch::runs_anywhere,
                                                   plan_portable};

}  // namespace weft::ops::spmv
