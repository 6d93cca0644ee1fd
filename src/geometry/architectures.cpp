// NVIDIA's figures are those of CUDA's occupancy calculator, AMD's those of ROCm's table of GPU
// specifications and of LLVM's AMDGPU back end, and Intel's those of its GPU Occupancy Calculator
// and of its driver's table of products.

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

constexpr auto nvidia_architectures = std::to_array<NvidiaArchitecture>({
    {50, 64, 32, 64},   {52, 64, 32, 96},   {60, 64, 32, 64},   {61, 64, 32, 96},
    {70, 64, 32, 96},   {72, 64, 32, 96},   {75, 32, 16, 64},   {80, 64, 32, 164},
    {86, 48, 16, 100},  {87, 48, 16, 164},  {88, 48, 16, 100},  {89, 48, 24, 100},
    {90, 64, 32, 228},  {100, 64, 32, 228}, {101, 48, 24, 228}, {103, 64, 32, 228},
    {110, 48, 24, 228}, {120, 48, 24, 100}, {121, 48, 24, 100},
});

struct AmdArchitecture {
  std::string_view target_prefix;
  std::size_t warps_per_simd;
  std::size_t registers_per_lane;
  std::size_t register_step;
  std::size_t max_registers;
  /// 2 where a pair of compute units forms a work-group processor.
  std::size_t compute_units;
  /// Of one compute unit, and the most that a group can have.
  std::size_t local_kib = 64;
  std::size_t local_step_bytes = 512;
};

constexpr auto amd_architectures = std::to_array<AmdArchitecture>({
    {"gfx90a", 8, 512, 8, 512, 1},
    {"gfx94", 8, 512, 8, 512, 1},
    {"gfx950", 8, 512, 8, 512, 1, 160, 1280},
    {"gfx90", 10, 256, 4, 256, 1},
    {"gfx101", 20, 1024, 8, 256, 2},
    {"gfx103", 16, 1024, 16, 256, 2},
    {"gfx1100", 16, 1536, 24, 256, 2},
    {"gfx1101", 16, 1536, 24, 256, 2},
    {"gfx110", 16, 1024, 16, 256, 2},
    {"gfx1151", 16, 1536, 24, 256, 2},
    {"gfx115", 16, 1024, 16, 256, 2},
    {"gfx120", 16, 1536, 24, 256, 2},
});

constexpr std::array<std::size_t, 7> xe_hpg_local_kib{1, 2, 4, 8, 16, 32, 64};
constexpr std::array<std::size_t, 11> xe_hpc_local_kib{1, 2, 4, 8, 16, 24, 32, 48, 64, 96, 128};

/// An Xe-core in its usual register mode. A warp is a hardware thread, which runs a sub-group.
constexpr ComputeUnit xe_core(std::size_t threads, std::size_t local_kib,
                              std::span<const std::size_t> local_sizes_kib) {
  return {.max_warps = threads,
          .max_blocks = threads,
          .max_barrier_blocks = 32,
          .local_memory_bytes = local_kib * kib,
          .local_sizes_kib = local_sizes_kib};
}

constexpr ComputeUnit xe_lp_core = xe_core(112, 64, xe_hpg_local_kib);
constexpr ComputeUnit xe_hpg_core = xe_core(128, 128, xe_hpg_local_kib);
/// Xe2's too.
constexpr ComputeUnit xe_hpc_core = xe_core(64, 128, xe_hpc_local_kib);

/// The IP versions from `major.first_minor` to `major.last_minor`.
struct IntelRelease {
  unsigned major;
  unsigned first_minor;
  unsigned last_minor;
  IntelArchitecture architecture;
};

constexpr auto intel_releases = std::to_array<IntelRelease>({
    {12, 0, 0, {"tgllp", 16, 16, xe_lp_core}},
    {12, 1, 1, {"rkl", 16, 16, xe_lp_core}},
    {12, 2, 2, {"adl-s", 16, 16, xe_lp_core}},
    {12, 3, 3, {"adl-p", 16, 16, xe_lp_core}},
    {12, 4, 4, {"adl-n", 16, 16, xe_lp_core}},
    {12, 10, 10, {"dg1", 16, 16, xe_lp_core}},
    {12, 55, 57, {"dg2", 16, 16, xe_hpg_core}},
    {12, 60, 60, {"pvc", 8, 32, xe_hpc_core}},
    {12, 61, 61, {"pvc-vg", 8, 32, xe_hpc_core}},
    {12, 70, 71, {"mtl", 16, 16, xe_hpg_core}},
    {12, 74, 74, {"arl-h", 16, 16, xe_hpg_core}},
    {20, 1, 2, {"bmg", 8, 16, xe_hpc_core}},
    {20, 4, 4, {"lnl-m", 8, 16, xe_hpc_core}},
    // Xe3 shares its registers out among a varying number of threads.
    {30, 0, 1, {"ptl", 8, 16, std::nullopt}},
    {30, 3, 3, {"wcl", 8, 16, std::nullopt}},
});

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

DeviceLimits amd_gpu(const char* name, std::size_t units, std::size_t warp_width,
                     std::size_t local_kib, std::string_view target) {
  return {.name = name,
          .compute_units = units,
          .warp_width = warp_width,
          .max_group_items = 256,
          .max_group_extent = {1024, 1024, 1024},
          .max_global_items = UINT32_MAX,
          .local_memory_bytes = local_kib * kib,
          .unit = amd_unit(target),
          .max_block_items = 1024};
}

DeviceLimits intel_gpu(const char* name, std::size_t units, std::size_t warp_width,
                       const ComputeUnit& core) {
  return {.name = name,
          .compute_units = units,
          .warp_width = warp_width,
          .max_group_items = 1024,
          .max_group_extent = {1024, 1024, 1024},
          .local_memory_bytes = core.local_sizes_kib.back() * kib,
          .unit = core};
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
      {"mi250x", amd_gpu("AMD Instinct MI250X (one die)", 110, 64, 64, "gfx90a")},
      {"mi300x", amd_gpu("AMD Instinct MI300X", 304, 64, 64, "gfx942")},
      {"mi355x", amd_gpu("AMD Instinct MI355X", 256, 64, 160, "gfx950")},
      {"rx7900xtx", amd_gpu("AMD Radeon RX 7900 XTX", 48, 32, 64, "gfx1100")},
      {"rx9070xt", amd_gpu("AMD Radeon RX 9070 XT", 32, 32, 64, "gfx1201")},
      {"a770", intel_gpu("Intel Arc A770", 32, 16, xe_hpg_core)},
      {"b580", intel_gpu("Intel Arc B580", 20, 16, xe_hpc_core)},
      {"max1550", intel_gpu("Intel Data Center GPU Max 1550", 128, 32, xe_hpc_core)},
  };
}

}  // namespace

std::optional<ComputeUnit> nvidia_unit(unsigned capability) {
  for (const NvidiaArchitecture& architecture : nvidia_architectures) {
    if (architecture.capability != capability) continue;
    const bool from_ampere = capability >= 80;
    // GP100 has two halves, but launches only what would fit the quarters of the other Pascals.
    const std::size_t files = capability == 60 ? 2 : 4;
    return ComputeUnit{.max_warps = architecture.warps,
                       .max_blocks = architecture.blocks,
                       .register_files = files,
                       .registers_per_lane = 2048 / files,
                       .register_step = 8,
                       .max_registers = 255,
                       .local_memory_bytes = architecture.local_kib * kib,
                       .reserved_local_bytes = from_ampere ? kib : 0,
                       .local_step_bytes = from_ampere ? 128U : 256U,
                       .block_warp_step = 4};
  }
  return std::nullopt;
}

std::optional<ComputeUnit> amd_unit(std::string_view target) {
  constexpr std::size_t simds = 4;
  for (const AmdArchitecture& architecture : amd_architectures) {
    if (!target.starts_with(architecture.target_prefix)) continue;
    return ComputeUnit{
        .max_warps = simds * architecture.warps_per_simd,
        .max_blocks = simds * architecture.warps_per_simd,
        .max_barrier_blocks = 16 * architecture.compute_units,
        .register_files = simds,
        .registers_per_lane = architecture.registers_per_lane,
        .register_step = architecture.register_step,
        .max_registers = architecture.max_registers,
        .local_memory_bytes = architecture.local_kib * kib * architecture.compute_units,
        .local_step_bytes = architecture.local_step_bytes};
  }
  return std::nullopt;
}

std::optional<IntelArchitecture> intel_architecture(std::uint32_t ip_version) {
  const unsigned major = ip_version >> 22;
  const unsigned minor = ip_version >> 14 & 0xff;
  for (const IntelRelease& release : intel_releases) {
    if (release.major == major && release.first_minor <= minor && minor <= release.last_minor)
      return release.architecture;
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
