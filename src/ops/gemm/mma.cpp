// The host's side of cl_kernels/ops/gemm/mma.cl, whose workers are warps.
#include <algorithm>

#include "ops/common/nvidia/nvidia.hpp"
#include "ops/gemm/tensor_cores.hpp"

namespace weft::ops::gemm {
namespace {

constexpr std::size_t warp_items = 32;

// clang-format off
// The speeds are an H100's. A step along k is in 16-bit numbers, and half as long in TF32.
constexpr std::array mma_tilings{
    Tiling{128, 128, 32, 64, 64, 1.00},
    Tiling{64, 128, 64, 32, 64, 0.75},
    Tiling{64, 64, 64, 32, 32, 0.60},
    Tiling{32, 64, 64, 16, 32, 0.40},
    Tiling{16, 64, 64, 16, 16, 0.25},
};
// clang-format on

/// Whether each work-item has whole pieces of both operands to copy, a multiple of 8 rows apart.
constexpr bool copies_evenly(const Tiling& tiling) {
  const std::size_t items = tiling.workers() * warp_items;
  return std::min(tiling.tile_m, tiling.tile_n) * tiling.tile_k / 8 >= items &&
         std::max({tiling.tile_m, tiling.tile_n, tiling.tile_k}) <= items;
}
static_assert(std::ranges::all_of(mma_tilings, copies_evenly));

/// What the driver adds to a kernel's local memory, to align it.
constexpr std::size_t alignment_bytes = 128;

std::size_t mma_stage_bytes(const Tiling& tiling) {
  return (tiling.tile_m + tiling.tile_n) * tiling.tile_k * 2;
}

/// As many as leave room for two groups on a compute unit.
std::size_t most_stages(const Tiling& tiling, const dispatch::Planner& planner) {
  const geometry::DeviceLimits& limits = planner.limits;
  std::size_t bytes = limits.local_memory_bytes;
  if (limits.unit && planner.has(nvidia::extra_local_memory)) {
    bytes = limits.unit->local_memory_bytes / 2 - limits.unit->reserved_local_bytes;
  }
  return (bytes - alignment_bytes) / mma_stage_bytes(tiling);
}

bool mma_fits(const Tiling& tiling, const Product&, const dispatch::Planner& planner) {
  return tiling.workers() * warp_items <= planner.limits.max_group_items &&
         most_stages(tiling, planner) >= 2;
}

dispatch::Step mma_step(const Tiling& tiling, const Product& product, dispatch::Plan&,
                        dispatch::Planner& planner) {
  const std::size_t stages =
      std::min(most_stages(tiling, planner), planner.tunable("stages", 4, {2, 3, 4, 6}));
  const bool needs_extra =
      stages * mma_stage_bytes(tiling) + alignment_bytes > planner.limits.local_memory_bytes;
  return {
      .file = "ops/gemm/mma.cl",
      .defines = {{"STEP_BYTES", 2 * tiling.tile_k},
                  {"WARP_M", tiling.worker_m},
                  {"WARP_N", tiling.worker_n},
                  {"STAGES", stages}},
      .kernel = kernels::gemm_mma{product.parameters()},
      .geometry = GridBlock{Grid{job_count(tiling, product)}, Block{tiling.workers() * warp_items}},
      .feature = needs_extra ? &nvidia::extra_local_memory : nullptr};
}

std::string why_not_mma(const dispatch::Problem& problem, const DeviceInfo& device) {
  if (std::string why = nvidia::needs_ptx(problem, device); !why.empty()) return why;
  if (is_short_float(problem.operands[a_place].type) || may_use_tf32(problem)) return "";
  return "it is for f16 and bf16, and for f32 with allow_tf32";
}

dispatch::Plan plan_mma(const dispatch::Problem& problem, dispatch::Planner& planner) {
  constexpr CostModel costs{
      .line = 8000, .lines_to_start = 128, .launch = 8e6, .partial_sum = 1200, .operand = 150};
  return plan_on_tensor_cores({mma_tilings, costs, mma_fits, mma_step}, problem, planner);
}

}  // namespace

constinit const dispatch::Variant mma_variant{"mma", why_not_mma, plan_mma};

}  // namespace weft::ops::gemm
