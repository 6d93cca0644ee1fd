#pragma once

#include <weft/geometry.hpp>

#include "geometry/limits.hpp"

namespace weft::geometry {

/// The NDRange for a launch; its global size is empty if there is nothing to run. Throws
/// InvalidArgument, with the limit and what to try, if no legal one exists. Allocates only to
/// throw.
NDRange plan_range(const Geometry& geometry, const DeviceLimits& device,
                   const KernelLimits& kernel);

}  // namespace weft::geometry
