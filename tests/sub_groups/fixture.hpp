// The ways in which one device can be made to have sub-groups.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "support/device.hpp"

namespace weft::test {

inline bool has_platform(const DeviceInfo& device, std::string_view name) {
  return device.platform.name.find(name) != std::string::npos;
}

/// Whether a kernel gets the device's sub-groups without asking for them.
inline bool uses_sub_groups(const DeviceInfo& device) {
  return has_platform(device, "AMD Accelerated") ||
         (has_platform(device, "Intel") && device.has_extension("cl_intel_subgroups")) ||
         (has_platform(device, "rusticl") && device.has_extension("cl_khr_subgroup_shuffle"));
}

inline bool can_require(const DeviceInfo& device, std::size_t width) {
  return std::ranges::count(device.sub_group_sizes, width) != 0;
}

/// AMD's builtins by its manuals, on Intel's sub-groups of a wave's size. `ds_bpermute` reaches the
/// `reach` lanes around its caller, and gives 0 for one that is not there.
inline std::string amd_builtins(std::size_t reach) {
  return fmt::format("#define REACH {}\n", reach) + R"(
    #define WEFT_NO_SUB_GROUPS
    #define WEFT_SUB_GROUPS_AMD
    #define LANES_BELOW ((1UL << get_sub_group_local_id()) - 1)
    #define __builtin_amdgcn_mbcnt_lo(mask, sum) (popcount((mask) & (uint)LANES_BELOW) + (sum))
    #define __builtin_amdgcn_mbcnt_hi(mask, sum) (popcount((mask) & (uint)(LANES_BELOW >> 32)) + (sum))
    #define __builtin_amdgcn_uicmp(a, b, not_equal) as_ulong(sub_group_ballot((a) != (b)).xy)
    #define __builtin_amdgcn_fence(order, scope) mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
    #define __builtin_amdgcn_wave_barrier() sub_group_barrier(CLK_LOCAL_MEM_FENCE)
    #define __builtin_amdgcn_ds_bpermute backward_permute
    static uint backward_permute(uint address, uint bits) {
      const uint lane = get_sub_group_local_id() / REACH * REACH + address / 4 % REACH;
      const uint read = intel_sub_group_shuffle(bits, lane);
      return lane < get_sub_group_size() ? read : 0;
    }
  )";
}

struct SubGroupSetup {
  std::string name{};
  /// Goes before the program.
  std::string prelude{};
  /// Of the driver's sub-groups; 0 leaves it to the driver.
  std::size_t required_width = 0;
  /// As a kernel is to see it; 0 for any above 1.
  std::size_t width = required_width;
};

/// Empty unless the device can stand in for AMD's.
inline std::vector<SubGroupSetup> amd_setups(const DeviceInfo& device) {
  if (!uses_sub_groups(device) || !can_require(device, 64)) return {};
  return {{"RDNA's wave32", amd_builtins(32), 32},
          {"RDNA's wave64", amd_builtins(32), 64, 32},
          {"CDNA's wave64", amd_builtins(64), 64, 32}};
}

}  // namespace weft::test
