#include <algorithm>

#include <fmt/core.h>

#include "emulation/emulator.hpp"
#include "geometry/architectures.hpp"
#include "support/steps.hpp"

namespace weft::test::emulation {
namespace {

Target describe(Vendor vendor, const geometry::DeviceLimits& chip, std::size_t local_kib) {
  geometry::DeviceLimits limits = chip;
  limits.max_group_items = 1024;
  limits.max_group_extent = {1024, 1024, 64};
  limits.local_memory_bytes = local_kib << 10;
  Target target{vendor, gpu_described_by(limits), limits};
  target.device.architecture = limits.name;
  target.device.has_sub_groups = vendor != Vendor::nvidia;
  return target;
}

Target nvidia_target(int capability, std::size_t units) {
  Target target = describe(Vendor::nvidia,
                           {.name = fmt::format("sm_{}", capability),
                            .compute_units = units,
                            .warp_width = 32,
                            .unit = geometry::nvidia_unit(static_cast<unsigned>(capability))},
                           48);
  target.device.inline_ptx = true;
  target.device.compute_capability = {capability / 10, capability % 10};
  return target;
}

Target amd_target(const char* name, std::size_t units, std::size_t wave_width) {
  return describe(Vendor::amd,
                  {.name = name,
                   .compute_units = units,
                   .warp_width = wave_width,
                   .unit = geometry::amd_unit(name)},
                  64);
}

Target intel_target(const char* name, std::size_t units, std::vector<std::size_t> sub_group_sizes) {
  Target target =
      describe(Vendor::intel, {.name = name, .compute_units = units, .warp_width = 16}, 64);
  target.device.sub_group_sizes = std::move(sub_group_sizes);
  for (const char* extension : {"cl_intel_subgroups", "cl_intel_required_subgroup_size",
                                "cl_intel_subgroup_matrix_multiply_accumulate"})
    target.device.extensions.emplace_back(extension);
  return target;
}

}  // namespace

std::span<const Target> all_targets() {
  static const std::vector<Target> targets{
      nvidia_target(75, 40),
      nvidia_target(80, 108),
      amd_target("gfx90a", 110, 64),
      amd_target("gfx942", 304, 64),
      amd_target("gfx1100", 48, 32),
      amd_target("gfx1201", 32, 32),
      intel_target("dg2", 32, {8, 16, 32}),
      intel_target("bmg", 20, {16, 32}),
  };
  return targets;
}

const Target& find_target(std::string_view name) {
  for (const Target& target : all_targets()) {
    if (target.name() == name) return target;
  }
  throw Fault{fmt::format("there is no target '{}'", name)};
}

}  // namespace weft::test::emulation
