#include "ops/common/matrix_tiling.hpp"

#include <algorithm>
#include <utility>

#include "base/checked.hpp"
#include "geometry/limits.hpp"
#include "ops/common/nvidia/nvidia.hpp"

namespace weft::ops {
namespace {

constexpr std::size_t side = 16;
/// With fewer, a compute unit has nothing to do while one waits.
constexpr std::size_t least_warps = 8;

/// The next smaller number of tiles that divides it.
std::size_t narrower(std::size_t width) {
  return width % (2 * side) == 0 ? width / 2 : side;
}

/// On every unit a lane has 256. Planners count in those of an ordinary kernel, which on Intel's
/// GPUs has half as many.
constexpr std::size_t lane_registers = 256;

std::size_t usual_registers(const DeviceInfo& device) {
  return std::min(lane_registers, dispatch::register_budget(device));
}

std::size_t default_registers(const dispatch::Planner& planner) {
  return std::min(planner.max_registers, usual_registers(planner.device));
}

/// Tiles may fill four fifths of the registers, or seven eighths where copies need few.
std::size_t registers_for(std::size_t tile_bytes, const DeviceInfo& device) {
  const program::MatrixUnit& unit = *program::find_matrix_unit(device);
  const std::size_t bytes = unit.has_async_copies ? tile_bytes * 8 / 7 : tile_bytes * 5 / 4;
  return base::ceil_div(bytes * usual_registers(device), 4 * lane_registers * unit.lanes);
}

/// With extra local memory, a compute unit keeps room for enough warps.
std::size_t room_for_stages(std::size_t warps, const program::MatrixUnit& unit,
                            const dispatch::Planner& planner) {
  const geometry::DeviceLimits& limits = planner.limits;
  if (!unit.has_async_copies || !limits.unit || !planner.has(nvidia::extra_local_memory))
    return limits.local_memory_bytes;
  return limits.unit->local_memory_bytes / (warps < least_warps ? 2 : 1) -
         limits.unit->reserved_local_bytes;
}

}  // namespace

std::string needs_matrix_unit(const DeviceInfo& device, Scalar type) {
  const program::MatrixUnit* unit = program::find_matrix_unit(device);
  if (unit == nullptr) return "it needs a GPU with a matrix unit";
  return type == Scalar::bf16 && !unit->has_bf16 ? "the device's matrix unit lacks bf16" : "";
}

bool fits_registers(std::size_t tile_bytes, const dispatch::Planner& planner) {
  const auto setting = planner.settings.find("registers");
  const std::size_t needed = registers_for(tile_bytes, planner.device);
  return setting != planner.settings.end() ? std::cmp_less_equal(needed, setting->second)
                                           : needed <= default_registers(planner);
}

void note_registers(std::size_t tile_bytes, dispatch::Planner& planner) {
  const auto usual = static_cast<std::int64_t>(usual_registers(planner.device));
  planner.tunable("registers", default_registers(planner), {usual / 2, usual * 3 / 4, usual});
  planner.tiling_registers = registers_for(tile_bytes, planner.device);
}

std::size_t most_group_items(const program::MatrixUnit& unit,
                             const geometry::DeviceLimits& limits) {
  return std::min(32 * unit.lanes, geometry::largest_block(limits));
}

MatrixTiling::MatrixTiling(const MatrixTile& tile, const dispatch::Planner& planner)
    : unit_{program::find_matrix_unit(planner.device)}, tile_{tile} {
  const geometry::DeviceLimits& limits = planner.limits;
  const auto leaves_unit_idle = [&] {
    return limits.unit && warps() < least_warps &&
           2 * group_items() <= most_group_items(*unit_, limits) &&
           2 * 2 * stage_bytes() > limits.unit->local_memory_bytes;
  };
  while ((!fits_registers(register_bytes(), planner) || leaves_unit_idle()) &&
         tile_.warp_m + tile_.warp_n > 2 * side) {
    std::size_t& longer = tile_.warp_n >= tile_.warp_m ? tile_.warp_n : tile_.warp_m;
    longer = narrower(longer);
  }
  most_stages_ =
      (room_for_stages(warps(), *unit_, planner) - alignment_slack_bytes) / stage_bytes();
  fits_ = most_stages_ >= 2 && group_items() <= most_group_items(*unit_, limits);
}

std::size_t MatrixTiling::stage_bytes() const {
  const auto k_tile = [&](bool is_k_major, std::size_t width) {
    return width * tile_.k + unit_->row_padding * (is_k_major ? width : tile_.k);
  };
  return 2 * (k_tile(tile_.a_is_k_major, tile_.m) + k_tile(tile_.b_is_k_major, tile_.n));
}

/// The accumulators, two slices, and a share of the stage that is on its way.
std::size_t MatrixTiling::register_bytes() const {
  const std::size_t width =
      tile_.shifted + (unit_->has_async_copies ? tile_.shifted : tile_.m + tile_.n);
  const std::size_t held = 2 * width * tile_.k / warps();
  return sizeof(float) * tile_.warp_m * tile_.warp_n +
         2 * (tile_.warp_m + tile_.warp_n) / side * unit_->operand_bytes + held;
}

void MatrixTiling::complete(dispatch::Step& step, dispatch::Planner& planner) const {
  const std::size_t usual = tile_.shifted > 0 || tile_.is_short ? 2 : 4;
  const std::size_t stages =
      unit_->has_async_copies
          ? std::min(most_stages_, planner.tunable("stages", usual, {2, 3, 4, 6}))
          : 2;
  note_registers(register_bytes(), planner);
  step.defines.insert(step.defines.end(), {unit_->define(), {"STAGES", stages}});
  const bool needs_extra =
      stages * stage_bytes() + alignment_slack_bytes > planner.limits.local_memory_bytes;
  step.feature = needs_extra ? &nvidia::extra_local_memory : &program::matrix_unit;
}

}  // namespace weft::ops
