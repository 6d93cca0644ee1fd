// The host's side of cl_kernels/ops/gemm/hopper.cl, whose workers are warpgroups.
#include <algorithm>

#include "ops/common/nvidia/nvidia.hpp"
#include "ops/gemm/pieces.hpp"
#include "ops/gemm/quantized.hpp"
#include "ops/gemm/tensor_cores.hpp"
#include "program/matrix_unit.hpp"

namespace weft::ops::gemm {
namespace {

// clang-format off
// The speeds are an H100's. A step along k is in 16-bit numbers, and half as long in TF32.
constexpr std::array hopper_tilings{
    Tiling{128, 256, 64, 64, 256, 1.00},
    Tiling{128, 192, 64, 64, 192, 0.95},
    Tiling{128, 128, 64, 64, 128, 0.82},
    Tiling{128, 64, 64, 64, 64, 0.55},
    Tiling{64, 256, 64, 64, 256, 0.66},
    Tiling{64, 128, 64, 64, 128, 0.55},
    Tiling{64, 64, 64, 64, 64, 0.40},
    Tiling{64, 32, 64, 64, 32, 0.26},
};
// clang-format on

constexpr std::size_t panel_columns = 64;
constexpr std::size_t box_bytes = 16 * 128;

bool hopper_fits(const Tiling& tiling, const Product& product, const dispatch::Planner& planner) {
  return (tiling.workers() + 1) * warpgroup_items <= planner.limits.max_group_items &&
         (tiling.tile_n % panel_columns == 0 || is_k_major(product.b, product.k));
}

bool can_store_boxes(const Tiling& tiling, const Product& product) {
  return product.splits() == 1 && tiling.tile_n % panel_columns == 0 &&
         product.n * size_of(product.c.type) % 16 == 0 &&
         suits_copy_engine(product.c, product.m, product.n, product);
}

dispatch::Step hopper_step(const Tiling& tiling, const Product& product, dispatch::Plan& plan,
                           dispatch::Planner& planner) {
  const std::size_t boxes =
      can_store_boxes(tiling, product) ? planner.tunable("boxes", 2, {0, 1, 2, 4}) : 0;
  const std::size_t stage_bytes = (tiling.tile_m + tiling.tile_n) * tiling.tile_k * 2;
  const std::size_t room =
      (hopper_tile_bytes - tiling.tile_m / 16 * boxes * box_bytes) / stage_bytes;
  const std::size_t stages = std::min(room, planner.tunable("stages", 16, {3, 4, 6, 8, 12, 16}));
  const std::size_t jobs = job_count(tiling, product);
  return {.file = "ops/gemm/hopper.cl",
          .defines = {{"STAGES", stages}, {"BOXES", boxes}},
          .kernel = kernels::gemm_hopper{.product = product.parameters(),
                                         .jobs = jobs,
                                         .a_plane_stride = plane_stride(product.a),
                                         .b_plane_stride = plane_stride(product.b),
                                         .c_plane_stride = plane_stride(product.c),
                                         .maps = plan.add_scratch(3 * map_bytes)},
          .geometry = GridBlock{Grid{std::min(jobs, planner.limits.compute_units)},
                                Block{(tiling.workers() + 1) * warpgroup_items}},
          .feature = &nvidia::hopper};
}

std::string why_not_hopper(const dispatch::Problem& problem, const DeviceInfo& device) {
  if (std::string why = nvidia::needs_hopper(problem, device); !why.empty()) return why;
  const bool is_tf32 = may_use_tf32(problem) && !problem.options.as<Options>().format;
  if (is_short_float(operand_type(problem)) || is_tf32) return "";
  return "it is for f16 and bf16, and for plain f32 with allow_tf32";
}

dispatch::Plan plan_hopper(const dispatch::Problem& problem, dispatch::Planner& planner) {
  if (const Product product{problem}; product.b.format) {
    // With few rows the time goes into dequantising, for which mma has more warps.
    constexpr std::size_t few_rows = 24;
    const bool uses_mma = product.m <= few_rows && planner.has(program::matrix_unit);
    // With very many, each weight would be dequantised too often.
    constexpr std::size_t most_rows = 768;
    if (product.m > most_rows) {
      if (auto plan = plan_dequantized(hopper_variant, problem, planner)) return std::move(*plan);
    }
    return plan_on_tensor_cores(uses_mma ? quantized_mma_kernel : quantized_hopper_kernel, problem,
                                planner);
  }
  constexpr CostModel costs{
      .line = 4000, .lines_to_start = 128, .launch = 1.5e7, .partial_sum = 2500, .operand = 300};
  return plan_on_tensor_cores({.tilings = hopper_tilings,
                               .costs = costs,
                               .fits = hopper_fits,
                               .step = hopper_step,
                               .transposes_any_a = true},
                              problem, planner);
}

}  // namespace

constinit const dispatch::Variant hopper_variant{.name = "hopper",
                                                 .why_not = why_not_hopper,
                                                 .plan = in_pieces<plan_hopper>,
                                                 .feature = &nvidia::hopper};

}  // namespace weft::ops::gemm
