#include "dispatch/registers.hpp"

namespace weft::dispatch {

std::size_t register_budget(const DeviceInfo& device) {
  // CDNA has as many accumulation registers again, but only matrix instructions compute in those.
  constexpr std::size_t amd_vgprs = 256;
  // A thread's work-items share these. Before the compiler spills it narrows the sub-group, down to
  // the width at which a register holds one word for each: 8 in 32 bytes, or 16 in 64.
  constexpr std::size_t intel_grf_registers = 128;

  if (device.type != DeviceType::gpu) return geometry::unlimited;
  if (device.architecture.starts_with("gfx")) return amd_vgprs;
  if (device.has_extension("cl_intel_required_subgroup_size")) return intel_grf_registers;
  return geometry::unlimited;
}

}  // namespace weft::dispatch
