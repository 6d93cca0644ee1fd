// The host's side of cl_kernels/ops/gemm/nibble_gemv.cl.
#include <algorithm>

#include "base/checked.hpp"
#include "ops/common/matrix_tiling.hpp"
#include "ops/common/nvidia/nvidia.hpp"
#include "ops/gemm/fused.hpp"
#include "ops/gemm/quantized.hpp"

namespace weft::ops::gemm {

bool add_nibble_gemv(dispatch::Plan& plan, const Product& product, dispatch::Planner& planner) {
  constexpr std::size_t panel = 16, most_rows = 2, tile_bytes = 144, row_tile_bytes = 576;
  const program::MatrixUnit& unit = *program::find_matrix_unit(planner.device);
  const geometry::DeviceLimits& limits = planner.limits;
  const std::size_t panels = base::ceil_div(product.n, panel);
  // With few panels, split-K does better.
  const bool is_wide = 2 * panels * product.batches() >= limits.compute_units;
  if (product.b.format != Quantization::q4_0 || product.m > most_rows || !unit.has_async_copies ||
      !limits.unit || product.batches() > limits.max_groups[1] ||
      planner.tunable("persistent", is_wide ? 1 : 0, {0, 1}) == 0 ||
      !planner.has(nvidia::extra_local_memory))
    return false;

  const std::size_t warps = planner.tunable("panel_warps", 8, {2, 4, 8, 16});
  const std::size_t steps = base::ceil_div(product.k, warps * WeightTiles::tile_k);
  const std::size_t other_bytes =
      product.m * warps * (steps * row_tile_bytes + panel * sizeof(float)) +
      limits.unit->reserved_local_bytes + alignment_slack_bytes;
  const auto stages_among = [&](std::size_t groups) {
    const std::size_t bytes = limits.unit->local_memory_bytes / groups;
    return (bytes - std::min(bytes, other_bytes)) / (panel * (warps * tile_bytes + 16));
  };
  std::size_t groups = planner.tunable("groups_per_unit", 4, {1, 2, 3, 4, 6});
  while (groups > 1 && stages_among(groups) < 2) --groups;
  const std::size_t stages =
      std::min(stages_among(groups), planner.tunable("panel_stages", 2, {2, 3, 4, 6}));
  if (stages < 2) return false;

  const Product taken = with_few_row_fusions(product, pair_run(product, panel / 2, panel));
  const std::size_t resident = base::ceil_div(groups * limits.compute_units, product.batches());
  plan.steps.push_back(
      taken.complete({.file = "ops/gemm/nibble_gemv.cl",
                      .defines = {unit.define(),
                                  {"ROWS", product.m},
                                  {"WARPS", warps},
                                  {"STEPS", steps},
                                  {"STAGES", stages}},
                      .kernel = kernels::gemm_nibble_gemv{taken.parameters()},
                      .geometry = GridBlock{Grid{std::min(panels, resident), product.batches()},
                                            Block{warps * unit.lanes, 1}},
                      .feature = &nvidia::extra_local_memory}));
  return true;
}

}  // namespace weft::ops::gemm
