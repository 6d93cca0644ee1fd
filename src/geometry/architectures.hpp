#pragma once

#include <cstddef>
#include <cstdint>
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

/// A family of Intel's GPUs, whose compute unit is an Xe-core.
struct IntelArchitecture {
  /// As ocloc has it.
  std::string_view name;
  /// The driver counts these as compute units.
  std::size_t execution_units;
  /// The usual sub-group.
  std::size_t warp_width;
  std::optional<ComputeUnit> unit;
};

/// By CL_DEVICE_IP_VERSION_INTEL, in the form that it has had since 2023.
std::optional<IntelArchitecture> intel_architecture(std::uint32_t ip_version);

}  // namespace weft::geometry
