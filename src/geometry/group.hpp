#pragma once

#include <cstddef>

#include <weft/geometry.hpp>

#include "geometry/limits.hpp"

/// The choice of a group's size and shape. Nothing here allocates or throws.
namespace weft::geometry {

/// The most work-items that a planner may put in a group.
std::size_t group_ceiling(const DeviceLimits& device, const KernelLimits& kernel);

/// The work-items that a group should have in a launch of `total`.
std::size_t ideal_group_items(std::size_t total, const DeviceLimits& device,
                              const KernelLimits& kernel);

/// The best group for a range that may be padded to whole groups.
Extent padded_group(const Extent& items, const DeviceLimits& device, const KernelLimits& kernel);

/// The best group that divides the range.
Extent dividing_group(const Extent& items, const DeviceLimits& device, const KernelLimits& kernel);

}  // namespace weft::geometry
