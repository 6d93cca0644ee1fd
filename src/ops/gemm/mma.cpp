// The host's side of cl_kernels/ops/gemm/mma.cl, whose workers are warps.
#include "ops/common/matrix_tiling.hpp"
#include "ops/gemm/pieces.hpp"
#include "ops/gemm/quantized.hpp"
#include "ops/gemm/tensor_cores.hpp"

namespace weft::ops::gemm {
namespace {

// clang-format off
// The speeds are an H100's. A step along k is in 16-bit numbers, and half as long in TF32.
constexpr std::array mma_tilings{
    Tiling{128, 256, 32, 64, 64, 1.00},
    Tiling{128, 128, 32, 64, 64, 0.93},
    Tiling{64, 128, 64, 32, 64, 0.70},
    Tiling{64, 128, 32, 32, 64, 0.66},
    Tiling{128, 64, 32, 32, 64, 0.66},
    Tiling{64, 64, 64, 32, 32, 0.56},
    Tiling{64, 64, 32, 32, 32, 0.52},
    Tiling{32, 64, 64, 16, 32, 0.37},
    Tiling{64, 32, 32, 16, 32, 0.35},
    Tiling{32, 32, 32, 16, 16, 0.24},
    Tiling{16, 64, 64, 16, 16, 0.23},
    Tiling{64, 16, 32, 16, 16, 0.22},
    Tiling{16, 16, 32, 16, 16, 0.12},
};
// clang-format on

MatrixTiling on_device(const Tiling& tiling, const Product& product,
                       const dispatch::Planner& planner) {
  const auto is_shifted = [&](const Matrix& operand, std::size_t width) {
    return row_alignment(operand, width, product.k) * size_of(operand.type) < 16;
  };
  const std::size_t shifted = (is_shifted(product.a.transposed(), product.m) ? tiling.tile_m : 0) +
                              (is_shifted(product.b, product.n) ? tiling.tile_n : 0);
  return {{tiling.tile_m, tiling.tile_n, tiling.tile_k, tiling.worker_m, tiling.worker_n,
           is_k_major(product.a.transposed(), product.k), is_k_major(product.b, product.k), shifted,
           product.k <= 3 * tiling.tile_k},
          planner};
}

/// Shifting would leave large k-tiles too few registers for several groups to share a unit. A lone
/// warp is for small matrices: it would wait too long for the k-tiles of others.
bool mma_fits(const Tiling& tiling, const Product& product, const dispatch::Planner& planner) {
  constexpr std::size_t short_k = 128;
  const MatrixTiling fitted = on_device(tiling, product, planner);
  const bool has_large_k_tiles = tiling.tile_n > 128 || (tiling.tile_k > 32 && tiling.tile_m > 32);
  return fitted.fits() && (fitted.tile().shifted == 0 || !has_large_k_tiles) &&
         (tiling.workers() > 1 || product.k <= short_k);
}

dispatch::Step mma_step(const Tiling& tiling, const Product& product, dispatch::Plan&,
                        dispatch::Planner& planner) {
  const MatrixTiling fitted = on_device(tiling, product, planner);
  dispatch::Step step{
      .file = "ops/gemm/mma.cl",
      .defines = {{"TILE_K", tiling.tile_k},
                  {"WARP_M", fitted.tile().warp_m},
                  {"WARP_N", fitted.tile().warp_n},
                  {"A_RUN", row_alignment(product.a.transposed(), product.m, product.k)},
                  {"B_RUN", row_alignment(product.b, product.n, product.k)},
                  {"C_IS_STAGED", has_ragged_result(product)}},
      .kernel = kernels::gemm_mma{product.parameters()},
      .geometry = GridBlock{Grid{job_count(tiling, product)}, Block{fitted.group_items()}}};
  fitted.complete(step, planner);
  return step;
}

std::string why_not_mma(const dispatch::Problem& problem, const DeviceInfo& device) {
  const Scalar type = operand_type(problem);
  if (std::string why = needs_matrix_unit(device, type); !why.empty()) return why;
  if (is_short_float(type)) return "";
  if (!program::find_matrix_unit(device)->has_tf32) return "it is for f16 and bf16";
  return may_use_tf32(problem) ? "" : "it is for f16 and bf16, and for f32 with allow_tf32";
}

dispatch::Plan plan_mma(const dispatch::Problem& problem, dispatch::Planner& planner) {
  if (const Product product{problem}; product.b.format) {
    // More rows would dequantise each weight too often.
    constexpr std::size_t most_rows = 256;
    if (!is_short_float(product.a.type)) return plan_quantized(mma_variant, problem, planner);
    if (product.m > most_rows) {
      if (auto plan = plan_dequantized(mma_variant, problem, planner)) return std::move(*plan);
    }
    return plan_on_tensor_cores(quantized_mma_kernel, problem, planner);
  }
  constexpr CostModel costs{
      .line = 8000, .lines_to_start = 128, .launch = 8e6, .partial_sum = 1200, .operand = 150};
  return plan_on_tensor_cores({.tilings = mma_tilings,
                               .costs = costs,
                               .fits = mma_fits,
                               .step = mma_step,
                               .shifts_operands = true},
                              problem, planner);
}

}  // namespace

constinit const dispatch::Variant mma_variant{.name = "mma",
                                              .why_not = why_not_mma,
                                              .plan = in_pieces<plan_mma>,
                                              .feature = &program::matrix_unit};

}  // namespace weft::ops::gemm
