#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>

#include <weft/geometry.hpp>

namespace weft::geometry {

inline constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

/// What the planners need to know of a device, real or described.
struct DeviceLimits {
  std::string name{};
  bool is_cpu = false;
  std::size_t compute_units = 1;
  /// The work-items that run in step: a warp or wavefront, or a CPU's float vector.
  std::size_t warp_width = 1;
  std::size_t max_group_items = 1;
  std::array<std::size_t, 3> max_group_extent{1, 1, 1};
  /// The most groups that one launch may have along each dimension.
  std::array<std::size_t, 3> max_groups{unlimited, unlimited, unlimited};
  /// The largest global size along a dimension: what the device's `size_t` holds.
  std::size_t max_global_items = unlimited;
  std::size_t local_memory_bytes = 0;
};

/// What the planners need to know of a kernel as built for that device.
struct KernelLimits {
  std::string name{};
  /// The largest group that is known to launch. The planners choose within it.
  std::size_t max_group_items = 1;
  /// The largest block that a user may ask for. It is larger where the driver understates.
  std::size_t max_block_items = 1;
  std::size_t preferred_multiple = 1;
  /// Declared in the kernel and passed as arguments, together.
  std::size_t local_memory_bytes = 0;
  std::optional<Extent> required_block{};
  /// The most work-items in a group by the kernel's own word: CUDA's `__launch_bounds__`.
  std::size_t launch_bound = unlimited;
};

/// Stands for a kernel that is not built yet, and will take any group that the device does.
inline KernelLimits any_kernel(const DeviceLimits& device) {
  return {.max_group_items = device.max_group_items, .max_block_items = device.max_group_items};
}

/// The product of the sizes, or `unlimited` if that overflows.
constexpr std::size_t volume(const Extent& extent) {
  std::size_t product = 1;
  for (const std::size_t size : extent.sizes) {
    if (__builtin_mul_overflow(product, size, &product)) return extent.empty() ? 0 : unlimited;
  }
  return product;
}

}  // namespace weft::geometry
