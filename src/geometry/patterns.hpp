#pragma once

#include <cstddef>

#include <weft/geometry.hpp>

#include "geometry/limits.hpp"

/// Planners for the common shapes of kernel. Before a kernel is built, pass `any_kernel(device)`,
/// with `required_block` or a lower `max_group_items` if the kernel has one.
namespace weft::geometry {

/// For a kernel that loops `for (i = global id; i < items; i += global size)`: whole waves of
/// groups, and no more groups than have work. The grid is empty if `items` is 0.
GridBlock grid_stride(std::size_t items, const DeviceLimits& device, const KernelLimits& kernel);

/// One `block` for each `tile` of the problem, the partial ones at its edges included.
GridBlock cover_tiles(const Extent& problem, const Extent& tile, const Block& block);

}  // namespace weft::geometry
