#include "geometry/refusal.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <string>

#include <fmt/core.h>
#include <weft/error.hpp>

#include "base/checked.hpp"
#include "base/text.hpp"
#include "geometry/limits.hpp"

namespace weft::geometry {
namespace {

struct Explanation {
  /// What follows "cannot launch 'kernel' ".
  std::string problem;
  std::string advice;
};

/// As "AtLeast{1920, 1080}".
std::string spelled(std::string_view type, const Extent& extent) {
  const std::span sizes{extent.sizes.data(), extent.dimensions};
  return fmt::format("{}{{{}}}", type, base::join(sizes, ", ", [](std::size_t size) {
                       return std::to_string(size);
                     }));
}

std::string described_request(const Geometry& geometry) {
  if (const auto* launch = std::get_if<GridBlock>(&geometry)) {
    return fmt::format("grid {} of block {}", to_string(launch->grid), to_string(launch->block));
  }
  if (const auto* items = std::get_if<Items>(&geometry)) return spelled("Items", *items);
  return spelled("AtLeast", std::get<AtLeast>(geometry));
}

std::string described_block(const Extent& block) {
  if (block.dimensions == 1 || volume(block) == unlimited) return "block " + to_string(block);
  return fmt::format("block {} ({} work-items)", to_string(block), volume(block));
}

std::string local_array(const KernelLimits& kernel) {
  const std::string& name = kernel.local_room.array;
  return name.empty() ? "its local memory" : fmt::format("its local array '{}'", name);
}

/// Without the trailing dimensions of 1.
Extent trimmed(Extent extent) {
  extent.dimensions = extent[2] > 1 ? 3 : extent[1] > 1 ? 2 : 1;
  return extent;
}

/// A legal block like the given one. The first dimension shrinks last, as it decides coalescing.
Extent nearest_legal_block(Extent block, const DeviceLimits& device, const KernelLimits& kernel) {
  const std::size_t most =
      std::min({largest_block(device), kernel.max_block_items, kernel.launch_bound});
  for (unsigned d = 0; d < 3; ++d) {
    block.sizes[d] = std::min({block[d], device.max_group_extent[d], most});
  }
  while (volume(block) > most) {
    const unsigned outer = block[2] >= block[1] ? 2 : 1;
    const bool row_is_long = block[0] > std::max(block[outer], device.warp_width);
    const unsigned d = block[outer] == 1 || row_is_long ? 0 : outer;
    block.sizes[d] = std::bit_floor(block[d] - 1);
  }
  return block;
}

std::string smaller_block_advice(const Geometry& geometry, const DeviceLimits& device,
                                 const KernelLimits& kernel) {
  const auto* launch = std::get_if<GridBlock>(&geometry);
  if (kernel.required_block) {
    return "try a smaller reqd_work_group_size in the kernel, such as " +
           to_string(trimmed(nearest_legal_block(*kernel.required_block, device, kernel)));
  }
  if (launch == nullptr) {
    return fmt::format(
        "it takes that block to fill {}: try a smaller array, or give a Grid and a Block",
        local_array(kernel));
  }
  std::string advice = "try block " + to_string(nearest_legal_block(launch->block, device, kernel));
  Extent range;
  range.dimensions = std::max(launch->grid.dimensions, launch->block.dimensions);
  for (unsigned d = 0; d < 3; ++d) range.sizes[d] = volume({launch->grid[d], launch->block[d]});
  if (volume(range) == unlimited) return advice;
  return fmt::format("{}, or {} to let Weft choose", advice, spelled("AtLeast", range));
}

Explanation explain_local_memory(const DeviceLimits& device, const KernelLimits& kernel) {
  return {
      fmt::format("with {} bytes of local memory: {} allows {} ({})", kernel.local_memory_bytes,
                  device.name, device.local_memory_bytes,
                  base::format_bytes(device.local_memory_bytes)),
      fmt::format("try smaller tiles: its local arrays and arguments together must shrink by {}",
                  base::format_bytes(kernel.local_memory_bytes - device.local_memory_bytes))};
}

Explanation explain_indivisible(const Refusal& refusal, const Geometry& geometry,
                                const KernelLimits& kernel) {
  const auto* exact = std::get_if<Items>(&geometry);
  const Extent items = exact != nullptr ? Extent{*exact} : Extent{std::get<AtLeast>(geometry)};
  const Extent block = trimmed(refusal.group);
  const std::string rule = kernel.required_block
                               ? "its reqd_work_group_size is"
                               : fmt::format("the group that fills {} is", local_array(kernel));
  const std::string start =
      fmt::format("with {}: {} {}", described_request(geometry), rule, to_string(block));
  if (block.dimensions > items.dimensions) {
    return {fmt::format("{}, which has {} dimensions", start, block.dimensions),
            fmt::format("try a range of {} dimensions, or a Grid with {}", block.dimensions,
                        spelled("Block", block))};
  }
  const unsigned d = refusal.dimension;
  return {fmt::format("{}, and {} is no multiple of {}", start, items[d], block[d]),
          fmt::format("try {} if the kernel checks its bounds, or a size that {} divides",
                      spelled("AtLeast", items), block[d])};
}

Explanation explain_refusal(const Refusal& refusal, const Geometry& geometry,
                            const DeviceLimits& device, const KernelLimits& kernel) {
  const unsigned d = refusal.dimension;
  const char axis = "xyz"[d];
  const auto block_over = [&](const std::string& limit) {
    return Explanation{fmt::format("with {}: {}", described_block(refusal.group), limit),
                       smaller_block_advice(geometry, device, kernel)};
  };
  const auto range_over = [&](const std::string& limit, std::string_view advice) {
    return Explanation{fmt::format("with {}: {}", described_request(geometry), limit),
                       std::string{advice}};
  };
  constexpr std::string_view check_sign =
      "check whether a negative number was converted to a size, or try a grid-stride loop";

  switch (refusal.fault) {
    case Fault::local_memory: return explain_local_memory(device, kernel);
    case Fault::indivisible: return explain_indivisible(refusal, geometry, kernel);
    case Fault::required_block: {
      const std::string required = to_string(trimmed(*kernel.required_block));
      return {fmt::format("with block {}: its reqd_work_group_size is {}", to_string(refusal.group),
                          required),
              fmt::format("try block {}, or AtLeast, which takes it from the kernel", required)};
    }
    case Fault::launch_bound:
      return block_over(fmt::format("its __launch_bounds__ allows {}", kernel.launch_bound));
    case Fault::device_group_items:
      return block_over(fmt::format("{} allows {}", device.name, largest_block(device)));
    case Fault::group_extent:
      return block_over(
          fmt::format("{} allows {} along {}", device.name, device.max_group_extent[d], axis));
    case Fault::kernel_group_items:
      return block_over(fmt::format("{} allows {} for this kernel, given what it uses", device.name,
                                    kernel.max_block_items));
    case Fault::global_size:
      return range_over(fmt::format("the size along {} overflows the {} bits of {}", axis,
                                    std::bit_width(device.max_global_items), device.name),
                        check_sign);
    case Fault::total_size:
      return range_over(
          fmt::format("the number of work-items overflows {} bits", std::bit_width(unlimited)),
          check_sign);
    case Fault::group_count: break;
  }
  return range_over(
      fmt::format("{} allows {} groups along {}", device.name, device.max_groups[d], axis),
      d > 0 && device.max_groups[0] > device.max_groups[d]
          ? fmt::format("try the long dimension along x, which allows {}, or a loop in the kernel",
                        device.max_groups[0])
          : "try larger groups, or a grid-stride loop in the kernel");
}

}  // namespace

void refuse(const Refusal& refusal, const Geometry& geometry, const DeviceLimits& device,
            const KernelLimits& kernel) {
  const Explanation text = explain_refusal(refusal, geometry, device, kernel);
  throw InvalidArgument{fmt::format("cannot launch '{}' {}", kernel.name, text.problem),
                        text.advice};
}

void check_plannable(const KernelLimits& kernel) {
  if (kernel.local_room.is_known || kernel.required_block) return;
  throw InvalidArgument{
      fmt::format("cannot plan a group for '{}': Weft cannot tell which groups keep within {}",
                  kernel.name, local_array(kernel)),
      "launch it with Grid{...}, Block{...}, or give it "
      "__attribute__((reqd_work_group_size(x, y, z)))"};
}

}  // namespace weft::geometry
