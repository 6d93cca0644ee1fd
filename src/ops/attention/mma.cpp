// Sizes the tiles of mma.cl.
#include <algorithm>

#include "ops/attention/tasks.hpp"
#include "ops/common/matrix_tiling.hpp"

namespace weft::ops::attention {
namespace {

constexpr std::size_t warp_rows = 16;

/// The defines of mma.cl that bear on a warp's registers.
struct WarpShape {
  std::size_t head_dim, tile_keys, value_dim;
  bool holds_queries;
  std::size_t strips;

  std::size_t warps() const { return strips * (head_dim / value_dim); }

  std::size_t register_bytes(const program::MatrixUnit& unit) const {
    // The queries, the weights, and a tile of k or v.
    const std::size_t operands = (holds_queries ? head_dim / 16 : 1) + tile_keys / 16 + 1;
    const std::size_t held = unit.has_async_copies ? 0 : 2 * tile_keys * head_dim / warps();
    return sizeof(float) * warp_rows * (value_dim + tile_keys) + operands * unit.operand_bytes +
           held;
  }

  /// Gives up what costs least: long tiles of keys, then the queries, then part of the head.
  bool shrink(std::size_t least_keys) {
    if (tile_keys > std::max<std::size_t>(least_keys, 32)) {
      tile_keys /= 2;
    } else if (holds_queries) {
      holds_queries = false;
    } else if (value_dim > 32) {
      value_dim = value_dim == 192 ? 64 : value_dim / 2;
    } else if (tile_keys > least_keys) {
      tile_keys /= 2;
    } else {
      return false;
    }
    return true;
  }
};

WarpShape fitted_shape(std::size_t head_dim, const program::MatrixUnit& unit,
                       dispatch::Planner& planner) {
  const std::size_t strips = planner.tunable("warps", 4, {2, 4, 8});
  const auto fitted = [&](std::size_t most_keys, std::size_t least_keys) {
    WarpShape shape{head_dim, most_keys, head_dim, true, strips};
    while (!fits_registers(shape.register_bytes(unit), planner) && shape.shrink(least_keys))
      continue;
    return shape;
  };
  // Two tiles must fit in the 48 KiB that NVIDIA allows.
  WarpShape shape = fitted(head_dim <= 128 ? 64 : 32, 16);
  if (head_dim <= 128) {
    const std::size_t keys = planner.tunable("tile_keys", shape.tile_keys, {16, 32, 64});
    if (keys != shape.tile_keys) shape = fitted(keys, keys);
  }
  while (shape.strips > 1 && shape.warps() * unit.lanes > most_group_items(unit, planner.limits))
    shape.strips /= 2;
  note_registers(shape.register_bytes(unit), planner);
  return shape;
}

std::string why_not_mma(const dispatch::Problem& problem, const DeviceInfo& device) {
  const Scalar type = Sizes{problem}.type;
  if (std::string why = needs_matrix_unit(device, type); !why.empty()) return why;
  return type == Scalar::f32 ? "it takes f16 and bf16" : "";
}

dispatch::Plan plan_mma(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const Sizes sizes{problem};
  const program::MatrixUnit& unit = *program::find_matrix_unit(planner.device);
  const WarpShape shape = fitted_shape(padded_head_dim(sizes), unit, planner);
  dispatch::Plan plan;
  const Tasks tasks{problem,
                    {shape.strips * warp_rows, shape.tile_keys, sizes.gqa_group(), 8},
                    planner.limits.compute_units * 3,
                    plan,
                    planner};
  tasks.add_steps({.file = "ops/attention/mma.cl",
                   .defines = {unit.define(),
                               {"HEAD_DIM", shape.head_dim},
                               {"VALUE_DIM", shape.value_dim},
                               {"TILE_KEYS", shape.tile_keys},
                               {"HOLD_QUERIES", shape.holds_queries},
                               {"STRIPS", shape.strips},
                               {"ALIGNED", has_aligned_rows(problem, 8)}},
                   .kernel = kernels::attention_mma{tasks.parameters()},
                   .geometry = GridBlock{Grid{tasks.count()}, Block{shape.warps() * unit.lanes}},
                   .feature = &program::matrix_unit});
  return plan;
}

}  // namespace

constinit const dispatch::Variant mma_variant{
    .name = "mma", .why_not = why_not_mma, .plan = plan_mma, .feature = &program::matrix_unit};

}  // namespace weft::ops::attention
