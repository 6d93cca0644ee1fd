// The host's side of cl_kernels/ops/gemm/quantized_mma.cl, whose workers are warps.
#include <algorithm>

#include "ops/common/matrix_tiling.hpp"
#include "ops/common/nvidia/nvidia.hpp"
#include "ops/gemm/quantized.hpp"
#include "ops/gemm/tensor_cores.hpp"

namespace weft::ops::gemm {
namespace {

// clang-format off
// The weights go down a tile, and the activations across. The speeds are an H100's.
constexpr std::array quantized_mma_tilings{
    Tiling{128, 64, 256, 32, 64, 0.75},
    Tiling{128, 32, 256, 32, 32, 0.60},
    Tiling{64, 64, 256, 16, 64, 0.60},
    Tiling{64, 32, 256, 16, 32, 0.50},
    Tiling{128, 16, 256, 16, 16, 0.40},
    Tiling{64, 16, 256, 16, 16, 0.37},
    Tiling{32, 16, 256, 16, 16, 0.25},
};
// clang-format on

std::size_t stage_bytes(const Tiling& tiling, const Product& product,
                        const program::MatrixUnit& unit) {
  return tiling.tile_m * WeightTiles{product}.row_bytes +
         2 * tiling.tile_n * (tiling.tile_k + unit.row_padding);
}

/// With extra local memory, two groups share a compute unit if each then has its least stages.
std::size_t most_stages(const Tiling& tiling, const Product& product,
                        const dispatch::Planner& planner) {
  const program::MatrixUnit& unit = *program::find_matrix_unit(planner.device);
  const geometry::DeviceLimits& limits = planner.limits;
  const auto stages_in = [&](std::size_t bytes) {
    return (bytes - alignment_slack_bytes) / stage_bytes(tiling, product, unit);
  };
  if (!unit.has_async_copies || !limits.unit || !planner.has(nvidia::extra_local_memory))
    return stages_in(limits.local_memory_bytes);
  const auto stages_among = [&](std::size_t groups) {
    return stages_in(limits.unit->local_memory_bytes / groups - limits.unit->reserved_local_bytes);
  };
  return stages_among(2) >= 2 ? stages_among(2) : stages_among(1);
}

/// The sums, the operands, and the warp's share of the activations on their way.
std::size_t register_bytes(const Tiling& tiling, const program::MatrixUnit& unit) {
  return sizeof(float) * tiling.worker_m * tiling.worker_n + 8 * unit.operand_bytes +
         (unit.has_async_copies ? 0 : 2 * tiling.tile_n * tiling.tile_k / tiling.workers());
}

bool quantized_mma_fits(const Tiling& tiling, const Product& product,
                        const dispatch::Planner& planner) {
  const program::MatrixUnit& unit = *program::find_matrix_unit(planner.device);
  const std::size_t items = tiling.workers() * unit.lanes;
  // Only NVIDIA's compiler keeps the dequantising of two strips within the registers.
  if (tiling.worker_m > 16 && !unit.has_async_copies) return false;
  return WeightTiles{product}.fits && 8 * items >= tiling.tile_k &&
         items <= most_group_items(unit, planner.limits) &&
         fits_registers(register_bytes(tiling, unit), planner) &&
         most_stages(tiling, product, planner) >= (unit.has_async_copies ? 2 : 1);
}

dispatch::Step quantized_mma_step(const Tiling& tiling, const Product& product, dispatch::Plan&,
                                  dispatch::Planner& planner) {
  const program::MatrixUnit& unit = *program::find_matrix_unit(planner.device);
  const std::size_t stages = unit.has_async_copies
                                 ? std::min(most_stages(tiling, product, planner),
                                            planner.tunable("stages", 3, {2, 3, 4, 6}))
                                 : 1;
  const bool needs_extra = stages * stage_bytes(tiling, product, unit) + alignment_slack_bytes >
                           planner.limits.local_memory_bytes;
  note_registers(register_bytes(tiling, unit), planner);
  return {
      .file = "ops/gemm/quantized_mma.cl",
      .defines = {unit.define(),
                  WeightTiles{product}.define(),
                  {"WARP_M", tiling.worker_m},
                  {"STAGES", stages}},
      .kernel = kernels::gemm_quantized_mma{product.parameters()},
      .geometry = GridBlock{Grid{job_count(tiling, product)}, Block{tiling.workers() * unit.lanes}},
      .feature = needs_extra ? &nvidia::extra_local_memory : &program::matrix_unit};
}

}  // namespace

constinit const TensorKernel quantized_mma_kernel{
    quantized_mma_tilings,
    {.line = 3000, .lines_to_start = 512, .launch = 8e6, .partial_sum = 1200, .operand = 40},
    quantized_mma_fits,
    quantized_mma_step};

}  // namespace weft::ops::gemm
