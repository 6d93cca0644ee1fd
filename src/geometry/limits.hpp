#pragma once

#include <cstddef>

#include <weft/geometry.hpp>
#include <weft/limits.hpp>

namespace weft::geometry {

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
