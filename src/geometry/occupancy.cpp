#include <weft/occupancy.hpp>

#include <algorithm>
#include <array>

#include "base/checked.hpp"
#include "geometry/limits.hpp"

namespace weft::geometry {
namespace {

std::size_t blocks_by_registers(const ComputeUnit& unit, std::size_t warps, std::size_t registers) {
  if (registers > unit.max_registers) return 0;
  if (registers == 0 || unit.register_files == 0) return unlimited;
  const std::size_t warps_per_file =
      unit.registers_per_lane / base::round_up(registers, unit.register_step);
  const std::size_t resident = warps_per_file * unit.register_files;
  return resident / unit.block_warp_step * unit.block_warp_step < warps ? 0 : resident / warps;
}

std::size_t blocks_by_local_memory(const ComputeUnit& unit, std::size_t bytes) {
  std::size_t taken = base::round_up(bytes + unit.reserved_local_bytes, unit.local_step_bytes);
  if (taken == 0) return unlimited;
  const auto sizes = unit.local_sizes_kib;
  const auto size = std::lower_bound(sizes.begin(), sizes.end(), base::ceil_div(taken, 1024));
  if (size != sizes.end()) taken = *size * 1024;
  return unit.local_memory_bytes / taken;
}

/// The largest amount up to `most` for which `fits` holds, given that it holds for all below it.
template <class Fits>
std::size_t largest_that_fits(std::size_t most, Fits fits) {
  std::size_t low = 0;
  while (low < most) {
    const std::size_t middle = most - (most - low) / 2;
    if (fits(middle)) {
      low = middle;
    } else {
      most = middle - 1;
    }
  }
  return low;
}

}  // namespace

std::string_view to_string(Limiter limiter) {
  constexpr std::array names{"warps", "blocks", "registers", "local memory"};
  return names.at(static_cast<std::size_t>(limiter));
}

std::optional<Occupancy> occupancy(std::size_t block_items, const DeviceLimits& device,
                                   const KernelLimits& kernel) {
  if (!device.unit && !device.is_cpu) return std::nullopt;
  const std::size_t warps =
      base::ceil_div(std::max<std::size_t>(block_items, 1), device.warp_width);
  const ComputeUnit unit = device.unit.value_or(
      ComputeUnit{.max_warps = warps, .max_blocks = 1, .local_memory_bytes = unlimited});

  Occupancy result;
  if (device.unit) result.by_warps = unit.max_warps / warps;
  if (block_items == 0 || block_items > largest_block(device)) result.by_warps = 0;
  result.by_blocks = std::min(unit.max_blocks, warps > 1 ? unit.max_barrier_blocks : unlimited);
  result.by_registers = blocks_by_registers(unit, warps, kernel.registers);
  if (kernel.local_memory_bytes > device.local_memory_bytes) {
    result.by_local_memory = 0;
  } else if (device.unit) {
    result.by_local_memory = blocks_by_local_memory(unit, kernel.local_memory_bytes);
  }

  const std::array limits{result.by_warps, result.by_blocks, result.by_registers,
                          result.by_local_memory};
  const auto tightest = std::min_element(limits.begin(), limits.end());
  result.limiter = static_cast<Limiter>(tightest - limits.begin());
  result.blocks_per_unit = *tightest;
  result.warps_per_unit = *tightest * warps;
  result.fraction =
      static_cast<double>(result.warps_per_unit) / static_cast<double>(unit.max_warps);
  return result;
}

Waves count_waves(std::size_t blocks, std::size_t blocks_per_unit, const DeviceLimits& device) {
  const std::size_t wave = base::checked_multiply(blocks_per_unit, device.compute_units, "a wave");
  if (blocks == 0 || wave == 0) return {};
  const std::size_t last = (blocks - 1) % wave + 1;
  return {base::ceil_div(blocks, wave), static_cast<double>(last) / static_cast<double>(wave)};
}

std::optional<Saving> next_saving(std::size_t block_items, const DeviceLimits& device,
                                  const KernelLimits& kernel) {
  const std::optional<Occupancy> now = occupancy(block_items, device, kernel);
  if (!now) return std::nullopt;
  const auto with = [&](std::size_t registers, std::size_t bytes) {
    return occupancy(block_items, device, {.local_memory_bytes = bytes, .registers = registers})
        .value_or(Occupancy{});
  };
  const auto gains = [&](std::size_t registers, std::size_t bytes) {
    return with(registers, bytes).blocks_per_unit > now->blocks_per_unit;
  };
  if (!gains(std::min<std::size_t>(kernel.registers, 1), 0)) return std::nullopt;

  const std::size_t registers =
      largest_that_fits(kernel.registers, [&](std::size_t amount) { return gains(amount, 0); });
  const std::size_t bytes = largest_that_fits(kernel.local_memory_bytes,
                                              [&](std::size_t amount) { return gains(0, amount); });
  return Saving{registers, bytes, with(registers, bytes)};
}

}  // namespace weft::geometry
