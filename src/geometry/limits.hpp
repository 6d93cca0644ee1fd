#pragma once

#include <algorithm>
#include <cstddef>

#include <weft/geometry.hpp>
#include <weft/limits.hpp>

#include "base/checked.hpp"

namespace weft::geometry {

/// The product of the sizes, or `unlimited` if that overflows.
constexpr std::size_t volume(const Extent& extent) {
  std::size_t product = 1;
  for (const std::size_t size : extent.sizes) {
    if (base::multiply_overflows(product, size, product)) return extent.empty() ? 0 : unlimited;
  }
  return product;
}

/// The most work-items that any kernel can have in a group.
inline std::size_t largest_block(const DeviceLimits& device) {
  return std::max(device.max_group_items, device.max_block_items);
}

}  // namespace weft::geometry
