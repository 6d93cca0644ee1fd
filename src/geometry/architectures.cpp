// NVIDIA's figures are those of CUDA's occupancy calculator, AMD's those of ROCm's table of GPU
// specifications and of LLVM's AMDGPU back end, and Intel's those of its GPU Occupancy Calculator.

#include "geometry/architectures.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>
#include <weft/error.hpp>
#include <weft/occupancy.hpp>

#include "base/text.hpp"

namespace weft::geometry {
namespace {

constexpr std::size_t kib = 1024;

struct NvidiaArchitecture {
  unsigned capability;
  std::size_t warps;
  std::size_t blocks;
  std::size_t local_kib;
};

constexpr std::array<NvidiaArchitecture, 12> nvidia_architectures{{
    {50, 64, 32, 64},
    {52, 64, 32, 96},
    {61, 64, 32, 96},
    {70, 64, 32, 96},
    {75, 32, 16, 64},
    {80, 64, 32, 164},
    {86, 48, 16, 100},
    {87, 48, 16, 164},
    {89, 48, 24, 100},
    {90, 64, 32, 228},
    {100, 64, 32, 228},
    {120, 48, 24, 100},
}};

struct AmdArchitecture {
  std::string_view target_prefix;
  std::size_t warps_per_simd;
  std::size_t registers_per_lane;
  std::size_t register_step;
  std::size_t max_registers;
  /// 2 where a pair of compute units forms a work-group processor.
  std::size_t compute_units;
};

constexpr std::array<AmdArchitecture, 8> amd_architectures{{
    {"gfx90a", 8, 512, 8, 512, 1},
    {"gfx94", 8, 512, 8, 512, 1},
    {"gfx90", 10, 256, 4, 256, 1},
    {"gfx101", 20, 1024, 8, 256, 2},
    {"gfx103", 16, 1024, 16, 256, 2},
    {"gfx1100", 16, 1536, 24, 256, 2},
    {"gfx1101", 16, 1536, 24, 256, 2},
    {"gfx110", 16, 1024, 16, 256, 2},
}};

constexpr std::array<std::size_t, 7> xe_hpg_local_kib{1, 2, 4, 8, 16, 32, 64};
constexpr std::array<std::size_t, 11> xe_hpc_local_kib{1, 2, 4, 8, 16, 24, 32, 48, 64, 96, 128};

/// With the local memory that a block can opt into, which is all but the system's share.
DeviceLimits nvidia_gpu(const char* name, std::size_t units, unsigned capability) {
  const ComputeUnit unit = nvidia_unit(capability).value_or(ComputeUnit{});
  return {.name = name,
          .compute_units = units,
          .warp_width = 32,
          .max_group_items = 1024,
          .max_group_extent = {1024, 1024, 64},
          .max_groups = {2147483647, 65535, 65535},
          .local_memory_bytes = unit.local_memory_bytes - unit.reserved_local_bytes,
          .unit = unit};
}

DeviceLimits other_gpu(const char* name, std::size_t units, std::size_t warp_width,
                       std::size_t local_kib, const std::optional<ComputeUnit>& unit) {
  return {.name = name,
          .compute_units = units,
          .warp_width = warp_width,
          .max_group_items = 1024,
          .max_group_extent = {1024, 1024, 1024},
          .local_memory_bytes = local_kib * kib,
          .unit = unit};
}

/// An Xe-core in its usual register mode. A warp is a hardware thread, which runs a sub-group.
ComputeUnit xe_core(std::size_t threads, std::size_t barriers,
                    std::span<const std::size_t> local_sizes_kib) {
  return {.max_warps = threads,
          .max_blocks = threads,
          .max_barrier_blocks = barriers,
          .local_memory_bytes = 128 * kib,
          .local_sizes_kib = local_sizes_kib};
}

struct Profile {
  std::string name;
  DeviceLimits device;
};

std::vector<Profile> all_profiles() {
  return {
      {"a100", nvidia_gpu("NVIDIA A100", 108, 80)},
      {"h100", nvidia_gpu("NVIDIA H100 SXM", 132, 90)},
      {"rtx4090", nvidia_gpu("NVIDIA GeForce RTX 4090", 128, 89)},
      {"rtx5090", nvidia_gpu("NVIDIA GeForce RTX 5090", 170, 120)},
      {"mi250x", other_gpu("AMD Instinct MI250X (one die)", 110, 64, 64, amd_unit("gfx90a"))},
      {"mi300x", other_gpu("AMD Instinct MI300X", 304, 64, 64, amd_unit("gfx942"))},
      {"rx7900xtx", other_gpu("AMD Radeon RX 7900 XTX", 48, 32, 64, amd_unit("gfx1100"))},
      {"a770", other_gpu("Intel Arc A770", 32, 16, 64, xe_core(128, 32, xe_hpg_local_kib))},
      {"max1550", other_gpu("Intel Data Center GPU Max 1550", 128, 32, 128,
                            xe_core(64, 32, xe_hpc_local_kib))},
  };
}

}  // namespace

std::optional<ComputeUnit> nvidia_unit(unsigned capability) {
  for (const NvidiaArchitecture& architecture : nvidia_architectures) {
    if (architecture.capability != capability) continue;
    const bool from_ampere = capability >= 80;
    return ComputeUnit{.max_warps = architecture.warps,
                       .max_blocks = architecture.blocks,
                       .register_files = 4,
                       .registers_per_lane = 512,
                       .register_step = 8,
                       .max_registers = 255,
                       .local_memory_bytes = architecture.local_kib * kib,
                       .reserved_local_bytes = from_ampere ? kib : 0,
                       .local_step_bytes = from_ampere ? 128U : 256U};
  }
  return std::nullopt;
}

std::optional<ComputeUnit> amd_unit(std::string_view target) {
  constexpr std::size_t simds = 4;
  for (const AmdArchitecture& architecture : amd_architectures) {
    if (!target.starts_with(architecture.target_prefix)) continue;
    return ComputeUnit{.max_warps = simds * architecture.warps_per_simd,
                       .max_blocks = simds * architecture.warps_per_simd,
                       .max_barrier_blocks = 16 * architecture.compute_units,
                       .register_files = simds,
                       .registers_per_lane = architecture.registers_per_lane,
                       .register_step = architecture.register_step,
                       .max_registers = architecture.max_registers,
                       .local_memory_bytes = 64 * kib * architecture.compute_units,
                       .local_step_bytes = 512};
  }
  return std::nullopt;
}

std::vector<std::string> profile_names() {
  std::vector<std::string> names;
  for (const Profile& known : all_profiles()) names.push_back(known.name);
  return names;
}

DeviceLimits profile(std::string_view name) {
  std::string wanted = base::lowercase(name);
  std::erase_if(wanted, [](char c) { return c == ' ' || c == '-' || c == '_'; });
  for (const Profile& known : all_profiles()) {
    if (known.name == wanted) return known.device;
  }
  throw InvalidArgument{fmt::format("there is no profile '{}'", name),
                        "try one of " + base::join(profile_names(), ", ")};
}

}  // namespace weft::geometry
