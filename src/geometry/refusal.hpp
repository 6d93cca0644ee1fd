#pragma once

#include <weft/geometry.hpp>

#include "geometry/limits.hpp"

namespace weft::geometry {

/// A rule that a launch can break.
enum class Fault {
  local_memory,
  required_block,
  launch_bound,
  device_group_items,
  group_extent,
  kernel_group_items,
  indivisible,
  global_size,
  total_size,
  group_count,
};

/// A launch that cannot be made: the rule, and where it applies.
struct Refusal {
  Fault fault{};
  /// The group that was asked for or planned.
  Extent group{};
  unsigned dimension = 0;
};

/// Throws the InvalidArgument that explains a refusal, with a request that would work.
[[noreturn]] void refuse(const Refusal& refusal, const Geometry& geometry,
                         const DeviceLimits& device, const KernelLimits& kernel);

/// Throws InvalidArgument if no group is known to keep within the kernel's local memory.
void check_plannable(const KernelLimits& kernel);

}  // namespace weft::geometry
