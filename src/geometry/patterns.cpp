#include <algorithm>
#include <bit>

#include <fmt/core.h>
#include <weft/error.hpp>
#include <weft/occupancy.hpp>
#include <weft/planners.hpp>

#include "base/checked.hpp"
#include "geometry/group.hpp"
#include "geometry/refusal.hpp"

namespace weft::geometry {
namespace {

/// Taken to fit on a compute unit whose architecture is unknown.
constexpr std::size_t assumed_resident_items = 2048;

/// Hands back a launch that is legal, and throws for one that is not.
GridBlock checked_launch(const GridBlock& launch, const DeviceLimits& device,
                         const KernelLimits& kernel) {
  if (!launch.grid.empty()) check_plannable(kernel);
  plan_range(launch, device, kernel);
  return launch;
}

std::size_t row_block(std::size_t total, const DeviceLimits& device, const KernelLimits& kernel) {
  if (fixed_group(kernel)) return (*fixed_group(kernel))[0];
  const std::size_t ideal = std::max(ideal_group_items(total, device, kernel), kernel.warp_items);
  return std::min({ideal, group_ceiling(device, kernel), extent_ceiling(0, device, kernel)});
}

double ratio(std::size_t part, std::size_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

/// The bytes of a block's tile with its halo, or `unlimited` if that overflows.
std::size_t haloed_bytes(const Extent& block, const Extent& window, std::size_t element_bytes) {
  Extent tile;
  for (unsigned d = 0; d < 3; ++d) {
    tile.sizes[d] = base::checked_add(block[d] - 1, window[d], "a tile with its halo");
  }
  return volume({volume(tile), element_bytes});
}

/// The share of a device's speed that a launch of haloed tiles can reach, roughly.
double halo_merit(const GridBlock& launch, const DeviceLimits& device, const KernelLimits& kernel) {
  const std::size_t items = volume(launch.block);
  const std::size_t groups = volume(launch.grid);
  double merit = 1 / (static_cast<double>(groups) * static_cast<double>(launch.shared_bytes));
  merit *= ratio(items, base::round_up(items, device.warp_width));
  merit *= std::min(1.0, ratio(launch.block[0], device.warp_width));
  merit *= ratio(groups, base::round_up(groups, device.compute_units));

  const KernelLimits loaded{.local_memory_bytes = kernel.local_memory_bytes + launch.shared_bytes,
                            .registers = kernel.registers};
  if (const auto resident = occupancy(items, device, loaded); resident && !device.is_cpu) {
    // While one group waits at its barrier, others must keep the unit busy.
    merit *= std::min({1.0, 2 * resident->fraction, ratio(resident->blocks_per_unit + 4, 8)});
  }
  return merit;
}

}  // namespace

GridBlock grid_stride(std::size_t items, const DeviceLimits& device, const KernelLimits& kernel) {
  const std::size_t block = row_block(items, device, kernel);
  std::size_t groups = std::min(
      {base::ceil_div(items, block), device.max_groups[0], (device.max_global_items - 1) / block});
  if (!device.is_cpu) {
    const auto resident = occupancy(block, device, kernel);
    const std::size_t per_unit =
        resident ? resident->blocks_per_unit : assumed_resident_items / block;
    groups = std::min(groups, std::max<std::size_t>(per_unit, 1) * device.compute_units);
  }
  return checked_launch({Grid{groups}, Block{block}}, device, kernel);
}

GridBlock cover_tiles(const Extent& problem, const Extent& tile, const Block& block) {
  if (tile.empty()) {
    throw InvalidArgument{fmt::format("a tile of {} covers nothing", weft::to_string(tile)),
                          "give it at least one item along each dimension"};
  }
  Grid grid{problem};
  for (unsigned d = 0; d < 3; ++d) grid.sizes[d] = base::ceil_div(problem[d], tile[d]);
  return {.grid = grid, .block = block};
}

GridBlock halo_tiles(const Extent& problem, const Extent& window, std::size_t element_bytes,
                     const DeviceLimits& device, const KernelLimits& kernel) {
  if (window.empty() || element_bytes == 0) {
    throw InvalidArgument{fmt::format("a window of {} elements of {} bytes holds nothing",
                                      weft::to_string(window), element_bytes),
                          "give the stencil's whole width, such as 3x3 for a halo of 1"};
  }
  const auto launch_of = [&](Block block) {
    if (!fixed_group(kernel)) block.dimensions = problem.dimensions;
    GridBlock launch = cover_tiles(problem, block, block);
    launch.shared_bytes = haloed_bytes(block, window, element_bytes);
    return launch;
  };
  GridBlock best = launch_of(Block{fixed_group(kernel).value_or(Extent{})});
  const std::size_t room =
      device.local_memory_bytes - std::min(device.local_memory_bytes, kernel.local_memory_bytes);

  if (!fixed_group(kernel) && !problem.empty()) {
    const auto allows = [&](unsigned d, std::size_t size, std::size_t others) {
      return size / 2 < problem[d] && size <= extent_ceiling(d, device, kernel) &&
             size * others <= group_ceiling(device, kernel);
    };
    double best_merit = 0;
    for (std::size_t x = 1; allows(0, x, 1); x *= 2) {
      for (std::size_t y = 1; allows(1, y, x); y *= 2) {
        for (std::size_t z = 1; allows(2, z, x * y); z *= 2) {
          const GridBlock launch = launch_of(Block{x, y, z});
          if (launch.shared_bytes > room || !within_group_counts(problem, launch.block, device)) {
            continue;
          }
          if (const double merit = halo_merit(launch, device, kernel); merit > best_merit) {
            best = launch;
            best_merit = merit;
          }
        }
      }
    }
  }
  KernelLimits loaded = kernel;
  loaded.local_memory_bytes += std::min(best.shared_bytes, unlimited - kernel.local_memory_bytes);
  return checked_launch(best, device, loaded);
}

GridBlock cover_rows(std::size_t rows, std::size_t columns, const DeviceLimits& device,
                     const KernelLimits& kernel) {
  Block block{fixed_group(kernel).value_or(Extent{1, 1})};
  if (!fixed_group(kernel) && device.is_cpu) {
    // A core reads a row fastest from end to end, so its groups are made of whole rows.
    block = Block{
        1, std::min(ideal_group_items(rows, device, kernel), extent_ceiling(1, device, kernel))};
  } else if (!fixed_group(kernel)) {
    // Eight elements repay a work-item's part in combining a row, unless the device would idle.
    const std::size_t resident = device.compute_units * assumed_resident_items;
    const std::size_t to_fill = resident / std::max<std::size_t>(rows, 1);
    const std::size_t wanted =
        std::min(columns, std::max({columns / 8, device.warp_width, to_fill}));
    const std::size_t default_items = ideal_group_items(volume({rows, wanted}), device, kernel);
    const std::size_t most =
        std::min({std::max(default_items, to_fill), group_ceiling(device, kernel),
                  extent_ceiling(0, device, kernel)});
    const std::size_t lanes = std::min(std::bit_ceil(std::min(wanted, most)), std::bit_floor(most));
    block = Block{lanes, std::clamp<std::size_t>(default_items / lanes, 1,
                                                 extent_ceiling(1, device, kernel))};
  }
  return checked_launch({Grid{base::ceil_div(rows, block[1])}, block}, device, kernel);
}

std::vector<TreePass> reduction_tree(std::size_t items, std::size_t items_per_work_item,
                                     const DeviceLimits& device, const KernelLimits& kernel) {
  // One size for every pass, as a kernel's local array or its compiled code may depend on it.
  std::size_t block = row_block(unlimited, device, kernel);
  if (!fixed_group(kernel)) block = std::bit_floor(block);
  const std::size_t fan_in = volume({block, items_per_work_item});
  if (fan_in < 2) {
    throw InvalidArgument{fmt::format("a group of {} that takes {} items each reduces nothing",
                                      block, items_per_work_item),
                          "try at least 2 items for each work-item"};
  }
  std::vector<TreePass> passes;
  while (items > (passes.empty() ? 0 : 1)) {
    const std::size_t groups = base::ceil_div(items, fan_in);
    passes.push_back({items, checked_launch({Grid{groups}, Block{block}}, device, kernel)});
    items = groups;
  }
  return passes;
}

}  // namespace weft::geometry
