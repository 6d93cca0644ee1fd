#include "ops/common/nvidia/nvidia.hpp"
#include "ops/gemm/pieces.hpp"
#include "ops/gemm/tiled.hpp"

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
constexpr std::array tensor_core_tilings{
    Tiling{128, 128, 16, 8, 8, 1.00},
    Tiling{128, 64, 16, 4, 8, 0.90},
    Tiling{64, 64, 16, 4, 8, 0.85},
    Tiling{32, 64, 16, 4, 8, 0.65},
    Tiling{64, 32, 16, 4, 8, 0.65},
    Tiling{32, 32, 16, 4, 8, 0.50},
};
// clang-format on
static_assert(std::ranges::all_of(tensor_core_tilings, [](const Tiling& tiling) {
  return suits_k_tiles(tiling) && tiling.worker_n % 8 == 0;
}));
static_assert(std::ranges::all_of(nvidia_tilings, suits_k_tiles));

std::string why_not_nvidia(const dispatch::Problem& problem, const DeviceInfo& device) {
  if (std::string why = nvidia::needs_ptx(problem, device); !why.empty()) return why;
  return !is_short_float(operand_type(problem)) && !is_mixed(problem) ? ""
                                                                      : "it is for f32 and f64";
}

dispatch::Plan plan_nvidia(const dispatch::Problem& problem, dispatch::Planner& planner) {
  TiledKernel kernel{.variant = nvidia_variant,
                     .file = "ops/gemm/nvidia.cl",
                     .call = call_of<kernels::gemm_nvidia>,
                     .stages = 3,
                     .tilings = nvidia_tilings};
  if (operand_type(problem) == Scalar::f64 || may_use_tf32(problem)) {
    kernel.on_tensor_cores = true;
    kernel.tilings = tensor_core_tilings;
  }
  return plan_tiled(kernel, problem, planner);
}

}  // namespace

constinit const dispatch::Variant nvidia_variant{"nvidia", why_not_nvidia, in_pieces<plan_nvidia>};

}  // namespace weft::ops::gemm
