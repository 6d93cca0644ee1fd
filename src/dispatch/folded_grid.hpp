// The kernels' side is <weft/ops/common/folded_grid.cl>.
#pragma once

#include "dispatch/plan.hpp"

namespace weft::dispatch {

/// Gives a step a row of `groups` of `group_items` each, folded into two dimensions if the device
/// has no dimension so long.
void set_folded_grid(Step& step, std::size_t groups, std::size_t group_items,
                     const geometry::DeviceLimits& limits);

}  // namespace weft::dispatch
