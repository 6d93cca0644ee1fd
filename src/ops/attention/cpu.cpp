// Chooses between cpu.cl and cpu_few_rows.cl, and sizes their tiles for the device.
#include <algorithm>

#include "base/checked.hpp"
#include "ops/attention/tasks.hpp"

namespace weft::ops::attention {
namespace {

/// Up to this many rows, vectors across the rows would be mostly empty.
constexpr std::size_t few_cpu_rows = 16;
/// What OpenCL promises, and enough for the smallest tiles at any head dimension.
constexpr std::size_t least_cpu_local_bytes = std::size_t{32} << 10;

struct CpuTiling {
  std::size_t vector_width, tile_vectors, block_keys;
  /// Those of a stack, if they are few. Otherwise 0.
  std::size_t few_rows;

  /// A tile of few rows is shared evenly among the fewest passes that fit in the registers.
  std::size_t passes() const { return base::ceil_div(few_rows, vector_width == 16 ? 4 : 3); }
  std::size_t pass_rows() const { return base::ceil_div(few_rows, passes()); }
  std::size_t rows() const {
    return few_rows > 0 ? passes() * pass_rows() : vector_width * tile_vectors;
  }
  /// The queries, the outputs, for many rows a block of keys or values, and a block's scores.
  std::size_t local_floats(std::size_t head_dim) const {
    const std::size_t held_rows = 2 * rows() + (few_rows > 0 ? 0 : block_keys);
    return held_rows * base::round_up(head_dim, vector_width) + rows() * block_keys;
  }
};

CpuTiling choose_cpu_tiling(const Sizes& sizes, dispatch::Planner& planner) {
  const std::size_t width = planner.device.float_vector_width;
  const std::size_t vector_width = width >= 16 ? 16 : width >= 8 ? 8 : 4;
  const std::size_t rows = sizes.queries * sizes.gqa_group();
  // Four sums for each vector: half of AVX-512's 32 registers, or 12 of the 16 that others have.
  CpuTiling tiling{
      .vector_width = vector_width,
      .tile_vectors = planner.tunable("tile_vectors", vector_width == 16 ? 4 : 3, {2, 3, 4}),
      .block_keys = planner.tunable("block_keys", 64, {16, 32, 48, 64, 128}),
      .few_rows = rows <= few_cpu_rows ? std::min(rows, few_cpu_rows / 2) : 0};
  const auto fits = [&] {
    return tiling.local_floats(sizes.head_dim) * sizeof(float) <= planner.limits.local_memory_bytes;
  };
  if (!fits()) tiling.block_keys = 16;
  if (!fits()) tiling = {4, 2, 8, tiling.few_rows};
  return tiling;
}

std::string why_not_cpu(const dispatch::Problem& problem, const DeviceInfo& info) {
  if (std::string why = dispatch::needs_cpu(problem, info); !why.empty()) return why;
  return info.local_memory_bytes < least_cpu_local_bytes ? "it needs 32 KiB of local memory" : "";
}

dispatch::Plan plan_cpu(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const Sizes sizes{problem};
  const CpuTiling tiling = choose_cpu_tiling(sizes, planner);
  dispatch::Plan plan;
  const Tasks tasks{problem,
                    {tiling.rows(), tiling.block_keys, sizes.gqa_group()},
                    planner.limits.compute_units,
                    plan,
                    planner};
  const RawLocal room{Type::of(Scalar::f32, tiling.vector_width),
                      tiling.local_floats(sizes.head_dim) / tiling.vector_width};
  dispatch::Step step{.defines = {{"VECTOR_WIDTH", tiling.vector_width},
                                  {"TILE_ROWS", tiling.rows()},
                                  {"BLOCK_KEYS", tiling.block_keys}},
                      .geometry = GridBlock{Grid{tasks.count()}, Block{1}}};
  if (tiling.few_rows > 0) {
    const auto is_dense = [&](Role role) {
      return problem.operands[role].layout.strides[head_dim_axis] == 1;
    };
    const bool has_whole_vectors =
        sizes.head_dim % tiling.vector_width == 0 && is_dense(key) && is_dense(value);
    step.defines.insert(step.defines.end(), {{"PASS_ROWS", tiling.pass_rows()},
                                             {"HAS_WHOLE_VECTORS", has_whole_vectors}});
    step.file = "ops/attention/cpu_few_rows.cl";
    step.kernel = kernels::attention_cpu_few_rows{.job = tasks.parameters(), .room = room};
  } else {
    step.file = "ops/attention/cpu.cl";
    step.kernel = kernels::attention_cpu{.job = tasks.parameters(), .room = room};
  }
  tasks.add_steps(std::move(step));
  return plan;
}

}  // namespace

constinit const dispatch::Variant cpu_variant{"cpu", why_not_cpu, plan_cpu};

}  // namespace weft::ops::attention
