// Fits the tiles of portable.cl to the device.
#include <algorithm>
#include <bit>

#include "device/quirks.hpp"
#include "ops/attention/tasks.hpp"
#include "ops/common/tilings.hpp"

namespace weft::ops::attention {
namespace {

/// The kernel's defines. All but the depth are powers of two.
struct PortableTiling {
  std::size_t head_dim, items_down, items_across, item_rows, k_tile_depth;

  std::size_t items() const { return items_down * items_across; }
  std::size_t rows() const { return items_down * item_rows; }
  std::size_t keys() const { return items_across * 4; }
  std::size_t k_tile_floats() const {
    return std::max((rows() + keys()) * (k_tile_depth + 4), 4 * head_dim);
  }
  /// As many rows of v as fit where the k-tiles of q and k were.
  std::size_t k_tile_keys() const {
    return std::min(std::bit_floor(k_tile_floats() / head_dim), keys());
  }
  std::size_t local_bytes() const {
    return (k_tile_floats() + rows() * (keys() + 4)) * sizeof(float) +
           rows() * sizeof(std::uint64_t);
  }
};

/// A CPU takes seconds to compile each form of the kernel, and has a faster variant anyway.
bool wants_one_plain_form(const DeviceInfo& info) {
  return info.type == DeviceType::cpu && !device::find_quirks(info.platform).is_simulator;
}

PortableTiling choose_portable_tiling(const Sizes& sizes, dispatch::Planner& planner) {
  const std::size_t rows = sizes.queries * sizes.gqa_group();
  const bool few_rows = rows <= 16 && !wants_one_plain_form(planner.device);
  const std::size_t few_down = rows <= 4 ? 4 : 8;
  constexpr std::size_t items_across = 16;
  const std::initializer_list<std::int64_t> row_counts{1, 2, 4, 8};
  const std::size_t head_dim = padded_head_dim(sizes);
  // For each row a work-item holds its share of the sums, four scores and the softmax's state;
  // and perhaps where its keys start, and where its addends lie.
  const std::size_t bounds = (sizes.has_bounds() ? 2 : 0) + (sizes.has_addends ? 4 : 0);
  const auto registers = [&](std::size_t item_rows) {
    constexpr std::size_t operands = 32;
    return item_rows * (head_dim / items_across + 4 + 3 + bounds) + operands +
           bookkeeping_registers;
  };
  const std::size_t item_rows = fit_to_registers(few_rows ? 1 : 4, row_counts, registers, planner);
  // A long head takes so many registers that only smaller groups can share a compute unit.
  const std::size_t many_down = head_dim > 128 && !wants_one_plain_form(planner.device) ? 8 : 16;
  PortableTiling tiling{
      .head_dim = head_dim,
      .items_down = planner.tunable("items_down", few_rows ? few_down : many_down, {4, 8, 16}),
      .items_across = items_across,
      .item_rows = planner.tunable("item_rows", item_rows, row_counts),
      .k_tile_depth = planner.tunable("k_tile_depth", few_rows ? 64 : 32, {16, 32, 64})};

  const geometry::DeviceLimits& limits = planner.limits;
  while (tiling.items() > std::min(limits.max_group_items, limits.max_group_extent[0]))
    (tiling.items_down > 1 ? tiling.items_down : tiling.items_across) /= 2;
  const auto shrink = [&](std::size_t& size, std::size_t least) {
    while (size > least && tiling.local_bytes() > limits.local_memory_bytes) size /= 2;
  };
  shrink(tiling.k_tile_depth, 16);
  shrink(tiling.items_down, 8);
  shrink(tiling.item_rows, 1);
  return tiling;
}

dispatch::Plan plan_portable(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const Sizes sizes{problem};
  const PortableTiling tiling = choose_portable_tiling(sizes, planner);
  const bool plain = wants_one_plain_form(planner.device);
  dispatch::Plan plan;
  const Tasks tasks{problem,
                    {tiling.rows(), tiling.keys(), sizes.gqa_group()},
                    planner.limits.compute_units * (tiling.item_rows == 1 ? 16 : 2),
                    plan,
                    planner};
  tasks.add_steps({.file = "ops/attention/portable.cl",
                   .defines = {{"HEAD_DIM", tiling.head_dim},
                               {"ITEMS_DOWN", tiling.items_down},
                               {"ITEMS_ACROSS", tiling.items_across},
                               {"ITEM_ROWS", tiling.item_rows},
                               {"K_TILE_DEPTH", tiling.k_tile_depth},
                               {"K_TILE_KEYS", tiling.k_tile_keys()},
                               {"ALIGNED", !plain && has_aligned_rows(problem, 4) ? 1 : 0},
                               {"KEEP_LOOPS", plain ? 1 : 0}},
                   .kernel = kernels::attention_portable{tasks.parameters()},
                   .geometry = GridBlock{Grid{tasks.count()}, Block{tiling.items()}}});
  return plan;
}

}  // namespace

constinit const dispatch::Variant portable_variant{"portable", dispatch::runs_anywhere,
                                                   plan_portable};

}  // namespace weft::ops::attention
