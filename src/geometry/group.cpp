#include "geometry/group.hpp"

#include <algorithm>
#include <bit>

#include <weft/occupancy.hpp>

#include "base/checked.hpp"
#include "geometry/divisor.hpp"

namespace weft::geometry {
namespace {

/// Enough warps to hide the cost of starting a group, few enough to pack a compute unit well.
constexpr std::size_t gpu_group_items = 256;
/// A CPU runs a group as one vectorised loop, which should be long.
constexpr std::size_t cpu_group_items = 4096;
/// Unless the group's private arrays would then overflow the cache, or even the stack.
constexpr std::size_t cpu_group_items_with_arrays = 64;
/// Or each of its rows touches another page.
constexpr std::size_t cpu_group_items_strided = 1024;
/// With this many groups for each compute unit, an uneven last wave costs little.
constexpr std::size_t groups_to_balance = 4;

/// Shares `budget` work-items among the dimensions; `fit(d, limit)` picks a size along one. The
/// first gets `row` to coalesce its accesses, the others what is left so that neighbours share
/// cache lines, and the first again what they could not use.
template <class Fit>
Extent shape_group(const Extent& items, std::size_t budget, std::size_t row,
                   const DeviceLimits& device, const KernelLimits& kernel, Fit fit) {
  Extent group;
  group.dimensions = items.dimensions;
  const auto size_along = [&](unsigned d, std::size_t most) {
    const std::size_t others = group[(d + 1) % 3] * group[(d + 2) % 3];
    group.sizes[d] = fit(d, std::min({most, budget / others, extent_ceiling(d, device, kernel)}));
  };
  if (items[1] > 1 || items[2] > 1) {
    size_along(0, row);
    size_along(1, budget);
    size_along(2, budget);
  }
  size_along(0, budget);
  return group;
}

/// The size near the default that keeps the most warps on a unit, given the kernel's registers
/// and local memory. Another size has to gain an eighth.
std::size_t best_occupying_items(std::size_t default_items, std::size_t most,
                                 const DeviceLimits& device, const KernelLimits& kernel) {
  const auto warps = [&](std::size_t items) {
    return occupancy(items, device, kernel).value_or(Occupancy{}).warps_per_unit;
  };
  std::size_t best = default_items;
  std::size_t best_warps = warps(default_items);
  for (const std::size_t items :
       {default_items / 2, default_items * 2, default_items / 4, default_items * 4}) {
    if (8 * best_warps > 7 * device.unit->max_warps) break;
    if (items > most || items == 0 || items % device.warp_width != 0) continue;
    if (const std::size_t gained = warps(items); 8 * gained > 9 * best_warps) {
      best = items;
      best_warps = gained;
    }
  }
  return best;
}

/// The smallest group that keeps the number of groups within the device's limits, widened along
/// the first dimension with what is left. Returns `fallback` if there is none.
Extent group_for_counts(const Extent& items, bool exact, const DeviceLimits& device,
                        const KernelLimits& kernel, const Extent& fallback) {
  const std::size_t ceiling = group_ceiling(device, kernel);
  Extent group = fallback;
  for (unsigned d = 0; d < 3; ++d) {
    const std::size_t most = std::min(ceiling, extent_ceiling(d, device, kernel));
    std::size_t size = base::ceil_div(items[d], device.max_groups[d]);
    while (exact && size <= most && items[d] % size != 0) ++size;
    if (size > most) return fallback;
    group.sizes[d] = size;
  }
  if (volume(group) > ceiling) return fallback;
  const std::size_t room =
      std::min({ceiling / (group[1] * group[2]), extent_ceiling(0, device, kernel), items[0]});
  group.sizes[0] = std::max(group[0], exact ? largest_divisor(items[0], room) : room);
  return group;
}

/// `group`, or else a row of whole warps of about its size, if the kernel and the range allow one.
Extent in_whole_warps(const Extent& group, const Extent& items, bool exact,
                      const DeviceLimits& device, const KernelLimits& kernel) {
  const std::size_t warp = kernel.warp_items;
  const std::size_t most =
      std::min(group_ceiling(device, kernel), extent_ceiling(0, device, kernel));
  if (volume(group) % warp == 0 || most < warp || (exact && items[0] % warp != 0)) return group;
  const std::size_t warps = std::clamp<std::size_t>(volume(group) / warp, 1, most / warp);
  Extent row{warp * (exact ? largest_divisor(items[0] / warp, warps) : warps)};
  row.dimensions = group.dimensions;
  return row;
}

}  // namespace

std::size_t group_ceiling(const DeviceLimits& device, const KernelLimits& kernel) {
  const LocalRoom& room = kernel.local_room;
  return std::max<std::size_t>(
      1, std::min({device.max_group_items, kernel.max_group_items, kernel.launch_bound, room.items,
                   volume({room.extent[0], room.extent[1], room.extent[2]})}));
}

std::size_t extent_ceiling(unsigned d, const DeviceLimits& device, const KernelLimits& kernel) {
  return std::min(device.max_group_extent[d], kernel.local_room.extent[d]);
}

const std::optional<Extent>& fixed_group(const KernelLimits& kernel) {
  return kernel.required_block ? kernel.required_block : kernel.local_room.needed;
}

bool within_group_counts(const Extent& items, const Extent& group, const DeviceLimits& device) {
  for (unsigned d = 0; d < 3; ++d) {
    if (items[d] > device.max_groups[d] &&
        base::ceil_div(items[d], group[d]) > device.max_groups[d]) {
      return false;
    }
  }
  return true;
}

std::size_t ideal_group_items(std::size_t total, const DeviceLimits& device,
                              const KernelLimits& kernel) {
  const std::size_t ceiling = group_ceiling(device, kernel);
  const std::size_t share =
      std::max<std::size_t>(1, total / (groups_to_balance * device.compute_units));
  // A local array is often indexed by local id, so a large group needs a word for each work-item.
  const std::size_t words = kernel.local_memory_bytes > 0
                                ? std::max(kernel.local_memory_bytes / 4, gpu_group_items)
                                : unlimited;
  if (device.is_cpu) {
    const std::size_t default_items = kernel.private_arrays ? cpu_group_items_with_arrays
                                      : kernel.strided      ? cpu_group_items_strided
                                                            : cpu_group_items;
    return std::min(floor_power_of_four(std::min({share, default_items, ceiling})),
                    std::bit_floor(words));
  }

  const std::size_t warp = std::max(device.warp_width, kernel.preferred_multiple);
  if (ceiling < warp) return ceiling;
  const std::size_t warps = std::min({share, gpu_group_items, ceiling}) / warp;
  const std::size_t default_items = warp * std::bit_floor(std::max<std::size_t>(warps, 1));
  if (!device.unit || share < default_items ||
      (kernel.registers == 0 && kernel.local_memory_bytes == 0)) {
    return default_items;
  }
  return best_occupying_items(default_items, std::min({share, ceiling, words}), device, kernel);
}

std::size_t ideal_row_items(const Extent& items, std::size_t budget, const DeviceLimits& device,
                            const KernelLimits& kernel) {
  // A strided access is contiguous along the second dimension, so a warp or a loop has to span
  // both.
  if (kernel.strided) return device.is_cpu ? 4 : 8;
  if (device.is_cpu) return budget;
  const std::size_t row = std::max<std::size_t>(device.warp_width, 32);
  // Short rows go in whole, so that a warp runs on from one into the next.
  return items[0] < 4 * row && items[0] % row != 0 ? items[0] : row;
}

Extent padded_group(const Extent& items, const DeviceLimits& device, const KernelLimits& kernel) {
  const std::size_t budget = ideal_group_items(volume(items), device, kernel);
  const bool flat = items[1] == 1 && items[2] == 1;
  const auto fit = [&](unsigned d, std::size_t limit) {
    if (flat) return limit;
    if (items[d] <= limit && !device.is_cpu) return items[d];
    // Padding is repeated in every row, so it is held to an eighth.
    std::size_t size = device.is_cpu ? floor_power_of_four(limit) : std::bit_floor(limit);
    while (((0 - items[d]) & (size - 1)) > items[d] / 8) size /= device.is_cpu ? 4 : 2;
    return size;
  };
  const std::size_t row = ideal_row_items(items, budget, device, kernel);
  const Extent group = in_whole_warps(shape_group(items, budget, row, device, kernel, fit), items,
                                      false, device, kernel);
  if (within_group_counts(items, group, device)) return group;
  return group_for_counts(items, false, device, kernel, group);
}

Extent dividing_group(const Extent& items, const DeviceLimits& device, const KernelLimits& kernel) {
  const std::size_t total = volume(items);
  const std::size_t ceiling = group_ceiling(device, kernel);
  const std::size_t budget = ideal_group_items(total, device, kernel);
  const auto fit = [&](unsigned d, std::size_t limit) {
    if (device.is_cpu) {
      const std::size_t twos = std::min(items[d] & (0 - items[d]), limit);
      if (kernel.keeps_to_few_groups) return floor_power_of_four(twos);
      if (twos == limit && std::has_single_bit(limit) && total >= cpu_small_launch) return limit;
      const bool long_enough =
          twos >= std::min(limit, cpu_loop_items) || (d > 0 && !kernel.strided);
      if (long_enough || total < cpu_small_launch) return floor_power_of_four(twos);
      if (const std::size_t size = largest_divisor(items[d], limit, cpu_loop_step)) return size;
    }
    const std::size_t whole_warps =
        largest_divisor(items[d], limit, d == 0 ? device.warp_width : 1);
    if (2 * whole_warps >= limit || d > 0) return whole_warps;
    const std::size_t any = largest_divisor(items[d], limit);
    return 2 * whole_warps >= any ? whole_warps : any;
  };

  std::size_t row = ideal_row_items(items, budget, device, kernel);
  if (row < std::min(items[0], budget) && 2 * largest_divisor(items[0], row) < row) row = budget;
  Extent group = shape_group(items, budget, row, device, kernel, fit);
  if (!device.is_cpu && 4 * volume(group) < budget && ceiling > budget) {
    // A group that is too large is better than one that leaves most of a warp idle.
    const Extent larger = shape_group(items, ceiling, ceiling, device, kernel, fit);
    if (volume(group) < device.warp_width && volume(larger) > volume(group)) group = larger;
  }
  // A CPU's loops over work-items gain nothing from a group that is one wide.
  if (device.is_cpu && kernel.keeps_to_few_groups && group[0] == 1) group.sizes = {1, 1, 1};
  group = in_whole_warps(group, items, true, device, kernel);
  if (within_group_counts(items, group, device)) return group;
  return group_for_counts(items, true, device, kernel, group);
}

}  // namespace weft::geometry
