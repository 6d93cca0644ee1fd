// The host's side of cl_kernels/ops/gemm/quantized_gemv.cl.
#include <algorithm>
#include <bit>

#include "base/checked.hpp"
#include "ops/common/matrix_tiling.hpp"
#include "ops/gemm/quantized.hpp"
#include "ops/gemm/skinny.hpp"
#include "ops/gemm/split_k.hpp"

namespace weft::ops::gemm {

bool suits_quantized_gemv(const Product& product, dispatch::Planner& planner) {
  constexpr std::size_t most_columns = 3;
  return product.n <= most_columns && WeightTiles{product}.fits &&
         product.m <= planner.limits.max_groups[0] &&
         product.batches() <= planner.limits.max_groups[2] &&
         planner.tunable("skinny", 1, {0, 1}) != 0;
}

void add_quantized_gemv(dispatch::Plan& plan, const Product& product, dispatch::Planner& planner) {
  const program::MatrixUnit& unit = *program::find_matrix_unit(planner.device);
  const geometry::DeviceLimits& limits = planner.limits;
  const WeightTiles weights{product};
  const std::size_t columns = std::bit_ceil(product.n);
  constexpr std::size_t rows = 16, column_bytes = 2 * (WeightTiles::tile_k + 8);
  const std::size_t stages = unit.has_async_copies ? planner.tunable("stages", 2, {1, 2, 3, 4}) : 1;
  const std::size_t warp_bytes =
      stages * (rows * weights.row_bytes + columns * column_bytes) + rows * columns * sizeof(float);
  const std::size_t k_tiles = base::ceil_div(product.k, WeightTiles::tile_k);
  const std::size_t warps =
      std::bit_floor(std::min({planner.tunable("warps", 8, {2, 4, 8, 16}), std::bit_ceil(k_tiles),
                               most_group_items(unit, limits) / unit.lanes,
                               (limits.local_memory_bytes - alignment_slack_bytes) / warp_bytes}));
  const std::size_t groups = base::ceil_div(product.m, rows), step = warps * WeightTiles::tile_k;
  const std::size_t splits =
      splits_to_fill(groups * product.batches(), product.k / step, limits.compute_units);
  const std::size_t split_length = choose_split_length(splits, product, step, 8 * step, planner);
  add_split_k(plan, product, split_length, [&](const Product& part) {
    return part.complete({.file = "ops/gemm/quantized_gemv.cl",
                          .defines = {unit.define(),
                                      weights.define(),
                                      {"STAGES", stages},
                                      {"COLUMNS", columns},
                                      {"WARPS", warps}},
                          .kernel = kernels::gemm_quantized_gemv{part.parameters()},
                          .geometry = GridBlock{Grid{groups, part.splits(), part.batches()},
                                                Block{warps * unit.lanes, 1, 1}},
                          .feature = &program::matrix_unit});
  });
}

}  // namespace weft::ops::gemm
