#include "ops/gemm/tiled.hpp"

#include "ops/common/nvidia/nvidia.hpp"

namespace weft::ops::gemm {
namespace {

// clang-format off
// The speeds are an H100's.
constexpr std::array nvidia_tilings{
    Tiling{128, 256, 8, 8, 16, 1.00},
    Tiling{64, 128, 8, 8, 8, 0.90},
    Tiling{64, 64, 16, 4, 8, 0.80},
    Tiling{32, 64, 16, 4, 4, 0.67},
    Tiling{32, 32, 16, 4, 4, 0.57},
};
// clang-format on
static_assert(std::ranges::all_of(nvidia_tilings, suits_k_tiles));

std::string why_not_nvidia(const dispatch::Problem& problem, const DeviceInfo& device) {
  if (std::string why = nvidia::needs_ptx(problem, device); !why.empty()) return why;
  return operand_type(problem) == Scalar::f32 && !is_mixed(problem) ? "" : "it is for f32";
}

dispatch::Plan plan_nvidia(const dispatch::Problem& problem, dispatch::Planner& planner) {
  constexpr TiledKernel kernel{.variant = nvidia_variant,
                               .file = "ops/gemm/nvidia.cl",
                               .call = call_of<kernels::gemm_nvidia>,
                               .stages = 3,
                               .tilings = nvidia_tilings};
  return plan_tiled(kernel, problem, planner);
}

}  // namespace

constinit const dispatch::Variant nvidia_variant{"nvidia", why_not_nvidia, plan_nvidia};

}  // namespace weft::ops::gemm
