#include "geometry/group.hpp"

#include <algorithm>
#include <bit>

#include "base/checked.hpp"
#include "geometry/divisor.hpp"

namespace weft::geometry {
namespace {

/// Enough warps to hide the cost of starting a group, few enough to pack a compute unit well.
constexpr std::size_t gpu_group_items = 256;
/// A CPU runs a group as one vectorised loop, which should be long.
constexpr std::size_t cpu_group_items = 1024;
/// With this many groups for each compute unit, an uneven last wave costs little.
constexpr std::size_t groups_to_balance = 4;
/// Below this, a CPU's launch is over sooner than its driver compiles for one more group size.
constexpr std::size_t cpu_small_launch = std::size_t{1} << 16;

/// CPU drivers compile again for each group size, so those sizes are kept to the powers of four.
std::size_t floor_power_of_four(std::size_t number) {
  return std::size_t{1} << ((std::bit_width(number) - 1) & ~1U);
}

/// Shares `budget` work-items among the dimensions; `fit(d, limit)` picks a size along one. The
/// first gets `row` to coalesce its accesses, the others what is left so that neighbours share
/// cache lines, and the first again what they could not use.
template <class Fit>
Extent shape_group(const Extent& items, std::size_t budget, std::size_t row,
                   const DeviceLimits& device, Fit fit) {
  Extent group;
  group.dimensions = items.dimensions;
  const auto size_along = [&](unsigned d, std::size_t most) {
    const std::size_t others = group[(d + 1) % 3] * group[(d + 2) % 3];
    group.sizes[d] = fit(d, std::min({most, budget / others, device.max_group_extent[d]}));
  };
  if (items[1] > 1 || items[2] > 1) {
    size_along(0, row);
    size_along(1, budget);
    size_along(2, budget);
  }
  size_along(0, budget);
  return group;
}

/// The work-items along the first dimension that a group of several rows should have.
std::size_t row_items(const Extent& items, std::size_t budget, const DeviceLimits& device) {
  if (device.is_cpu) return budget;
  const std::size_t row = std::max<std::size_t>(device.warp_width, 32);
  // Short rows go in whole, so that a warp runs on from one into the next.
  return items[0] < 4 * row && items[0] % row != 0 ? items[0] : row;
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

/// The smallest group that keeps the number of groups within the device's limits, widened along
/// the first dimension with what is left. Returns `fallback` if there is none.
Extent group_for_counts(const Extent& items, bool exact, std::size_t ceiling,
                        const DeviceLimits& device, const Extent& fallback) {
  Extent group = fallback;
  for (unsigned d = 0; d < 3; ++d) {
    const std::size_t most = std::min(ceiling, device.max_group_extent[d]);
    std::size_t size = base::ceil_div(items[d], device.max_groups[d]);
    while (exact && size <= most && items[d] % size != 0) ++size;
    if (size > most) return fallback;
    group.sizes[d] = size;
  }
  if (volume(group) > ceiling) return fallback;
  const std::size_t room =
      std::min({ceiling / (group[1] * group[2]), device.max_group_extent[0], items[0]});
  group.sizes[0] = std::max(group[0], exact ? largest_divisor(items[0], room) : room);
  return group;
}

}  // namespace

std::size_t group_ceiling(const DeviceLimits& device, const KernelLimits& kernel) {
  return std::max<std::size_t>(
      1, std::min({device.max_group_items, kernel.max_group_items, kernel.launch_bound}));
}

std::size_t ideal_group_items(std::size_t total, const DeviceLimits& device,
                              const KernelLimits& kernel) {
  const std::size_t ceiling = group_ceiling(device, kernel);
  const std::size_t share =
      std::max<std::size_t>(1, total / (groups_to_balance * device.compute_units));
  if (device.is_cpu) return floor_power_of_four(std::min({share, cpu_group_items, ceiling}));

  const std::size_t warp = std::max(device.warp_width, kernel.preferred_multiple);
  if (ceiling < warp) return ceiling;
  const std::size_t warps = std::min({share, gpu_group_items, ceiling}) / warp;
  return warp * std::bit_floor(std::max<std::size_t>(warps, 1));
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
  const Extent group = shape_group(items, budget, row_items(items, budget, device), device, fit);
  if (within_group_counts(items, group, device)) return group;
  return group_for_counts(items, false, group_ceiling(device, kernel), device, group);
}

Extent dividing_group(const Extent& items, const DeviceLimits& device, const KernelLimits& kernel) {
  const std::size_t total = volume(items);
  const std::size_t ceiling = group_ceiling(device, kernel);
  const std::size_t budget = ideal_group_items(total, device, kernel);
  const auto fit = [&](unsigned d, std::size_t limit) {
    if (device.is_cpu) {
      const std::size_t usual = floor_power_of_four(std::min(items[d] & (0 - items[d]), limit));
      if (d > 0 || total < cpu_small_launch || usual >= std::min<std::size_t>(limit, 64)) {
        return usual;
      }
    }
    const std::size_t whole_warps =
        largest_divisor(items[d], limit, d == 0 ? device.warp_width : 1);
    if (2 * whole_warps >= limit || d > 0) return whole_warps;
    const std::size_t any = largest_divisor(items[d], limit);
    return 2 * whole_warps >= any ? whole_warps : any;
  };

  std::size_t row = row_items(items, budget, device);
  if (row < items[0] && 2 * largest_divisor(items[0], row) < row) row = budget;
  Extent group = shape_group(items, budget, row, device, fit);
  if (!device.is_cpu && 4 * volume(group) < budget && ceiling > budget) {
    // A group that is too large is better than one that leaves most of a warp idle.
    const Extent larger = shape_group(items, ceiling, ceiling, device, fit);
    if (volume(group) < device.warp_width && volume(larger) > volume(group)) group = larger;
  }
  if (within_group_counts(items, group, device)) return group;
  return group_for_counts(items, true, ceiling, device, group);
}

}  // namespace weft::geometry
