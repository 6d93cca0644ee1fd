#pragma once

#include <optional>
#include <string_view>

#include <weft/limits.hpp>

/// The compute units of the GPU architectures that Weft knows.
namespace weft::geometry {

/// By compute capability, such as 90 for 9.0.
std::optional<ComputeUnit> nvidia_unit(unsigned capability);

/// By target name, such as "gfx90a:xnack-", which AMD's driver gives as the device's name. From
/// RDNA on, the unit is a work-group processor, as it is in that driver's count of compute units.
std::optional<ComputeUnit> amd_unit(std::string_view target);

}  // namespace weft::geometry
