#include <weft/planners.hpp>

#include <algorithm>
#include <optional>

#include "base/checked.hpp"
#include "geometry/group.hpp"
#include "geometry/refusal.hpp"

namespace weft::geometry {
namespace {

/// Checks a group that the user or the kernel chose.
std::optional<Refusal> check_block(const Extent& block, const DeviceLimits& device,
                                   const KernelLimits& kernel) {
  if (kernel.required_block && kernel.required_block->sizes != block.sizes) {
    return Refusal{Fault::required_block, block};
  }
  const std::size_t items = volume(block);
  if (items > kernel.launch_bound) return Refusal{Fault::launch_bound, block};
  if (items > largest_block(device)) return Refusal{Fault::device_group_items, block};
  for (unsigned d = 0; d < 3; ++d) {
    if (block[d] > device.max_group_extent[d]) return Refusal{Fault::group_extent, block, d};
  }
  if (items > kernel.max_block_items) return Refusal{Fault::kernel_group_items, block};
  return std::nullopt;
}

std::optional<Refusal> check_grid(const Extent& grid, const Extent& group,
                                  const DeviceLimits& device) {
  Extent global;
  for (unsigned d = 0; d < 3; ++d) {
    if (base::multiply_overflows(grid[d], group[d], global.sizes[d]) ||
        global[d] > device.max_global_items || global[d] == unlimited) {
      return Refusal{Fault::global_size, group, d};
    }
  }
  if (volume(global) == unlimited) return Refusal{Fault::total_size, group};
  for (unsigned d = 0; d < 3; ++d) {
    if (grid[d] > device.max_groups[d]) return Refusal{Fault::group_count, group, d};
  }
  return std::nullopt;
}

std::optional<Refusal> check_required_fit(const Extent& items, bool exact, const Extent& block) {
  for (unsigned d = 0; d < 3; ++d) {
    // Padding a dimension that the range lacks would run every item several times.
    if ((exact || d >= items.dimensions) && items[d] % block[d] != 0) {
      return Refusal{Fault::indivisible, block, d};
    }
  }
  return std::nullopt;
}

}  // namespace

NDRange plan_range(const Geometry& geometry, const DeviceLimits& device,
                   const KernelLimits& kernel) {
  const auto require = [&](const std::optional<Refusal>& refusal) {
    if (refusal) refuse(*refusal, geometry, device, kernel);
  };
  if (kernel.local_memory_bytes > device.local_memory_bytes) require(Refusal{Fault::local_memory});

  Extent grid;
  Extent group;
  if (const auto* launch = std::get_if<GridBlock>(&geometry)) {
    if (launch->grid.empty() || launch->block.empty()) return {.global = Extent{0}};
    require(check_block(launch->block, device, kernel));
    grid = launch->grid;
    group = launch->block;
    group.dimensions = std::max(grid.dimensions, group.dimensions);
  } else {
    const auto* exact = std::get_if<Items>(&geometry);
    const Extent items = exact != nullptr ? Extent{*exact} : Extent{std::get<AtLeast>(geometry)};
    if (items.empty()) return {.global = Extent{0}};
    check_plannable(kernel);
    if (const std::optional<Extent>& fixed = fixed_group(kernel)) {
      group = *fixed;
      require(check_block(group, device, kernel));
      require(check_required_fit(items, exact != nullptr, group));
      group.dimensions = items.dimensions;
    } else {
      group = exact != nullptr ? dividing_group(items, device, kernel)
                               : padded_group(items, device, kernel);
    }
    for (unsigned d = 0; d < items.dimensions; ++d) {
      grid.sizes[d] = base::ceil_div(items[d], group[d]);
    }
  }
  require(check_grid(grid, group, device));

  NDRange range{.global = group, .local = group};
  for (unsigned d = 0; d < 3; ++d) range.global.sizes[d] *= grid[d];
  return range;
}

}  // namespace weft::geometry
