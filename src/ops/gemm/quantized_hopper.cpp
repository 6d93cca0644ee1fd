// The host's side of cl_kernels/ops/gemm/quantized_hopper.cl, whose workers are warpgroups.
#include <algorithm>

#include "ops/common/nvidia/nvidia.hpp"
#include "ops/gemm/quantized.hpp"
#include "ops/gemm/tensor_cores.hpp"

namespace weft::ops::gemm {
namespace {

// clang-format off
// The weights go down a tile, and the activations across. The speeds are an H100's.
constexpr std::array quantized_hopper_tilings{
    Tiling{128, 256, 256, 64, 256, 1.00},
    Tiling{128, 192, 256, 64, 192, 0.98},
    Tiling{128, 128, 256, 64, 128, 0.96},
    Tiling{128, 64, 256, 64, 64, 0.55},
    Tiling{64, 128, 256, 64, 128, 0.55},
    Tiling{64, 64, 256, 64, 64, 0.35},
};
// clang-format on

bool quantized_hopper_fits(const Tiling& tiling, const Product& product,
                           const dispatch::Planner& planner) {
  return WeightTiles{product}.fits &&
         (tiling.workers() + 1) * warpgroup_items <= planner.limits.max_group_items;
}

dispatch::Step quantized_hopper_step(const Tiling& tiling, const Product& product,
                                     dispatch::Plan& plan, dispatch::Planner& planner) {
  const WeightTiles weights{product};
  const std::size_t room =
      (hopper_tile_bytes - 2 * tiling.tile_m * weights.row_bytes) / (tiling.tile_n * 128);
  const std::size_t stages = std::min(room, planner.tunable("stages", 8, {3, 4, 6, 8, 12}));
  const std::size_t jobs = job_count(tiling, product);
  return {.file = "ops/gemm/quantized_hopper.cl",
          .defines = {{"STAGES", stages}, weights.define()},
          .kernel = kernels::gemm_quantized_hopper{.product = product.parameters(),
                                                   .jobs = jobs,
                                                   .b_plane_stride = plane_stride(product.b),
                                                   .map = plan.add_scratch(map_bytes)},
          .geometry = GridBlock{Grid{std::min(jobs, planner.limits.compute_units)},
                                Block{(tiling.workers() + 1) * warpgroup_items}},
          .feature = &nvidia::hopper};
}

}  // namespace

constinit const TensorKernel quantized_hopper_kernel{
    quantized_hopper_tilings,
    {.line = 6000, .lines_to_start = 384, .launch = 1.5e7, .partial_sum = 2500, .operand = 80},
    quantized_hopper_fits,
    quantized_hopper_step};

}  // namespace weft::ops::gemm
