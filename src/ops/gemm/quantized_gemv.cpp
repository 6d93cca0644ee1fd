// The host's side of cl_kernels/ops/gemm/quantized_gemv.cl.
#include <algorithm>
#include <bit>

#include "base/checked.hpp"
#include "ops/common/matrix_tiling.hpp"
#include "ops/gemm/fused.hpp"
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

void add_quantized_gemv(dispatch::Plan& plan, const Product& mirrored, dispatch::Planner& planner) {
  const program::MatrixUnit& unit = *program::find_matrix_unit(planner.device);
  const geometry::DeviceLimits& limits = planner.limits;
  const WeightTiles weights{mirrored};
  const Product product = mirrored.mirrored();
  if (weights.is_aligned && add_nibble_gemv(plan, product, planner)) return;
  const std::size_t rows = std::bit_ceil(product.m);
  constexpr std::size_t columns = 16, row_bytes = 2 * (WeightTiles::tile_k + 8);
  const std::size_t stages = unit.has_async_copies ? planner.tunable("stages", 2, {1, 2, 3, 4}) : 1;
  // Its sums, or before them a norm's two moments for each row and lane.
  const std::size_t warp_floats = rows * std::max(columns, 2 * unit.lanes);
  const std::size_t warp_bytes =
      stages * (columns * weights.row_bytes + rows * row_bytes) + warp_floats * sizeof(float);
  const std::size_t k_tiles = base::ceil_div(product.k, WeightTiles::tile_k);
  const std::size_t warps =
      std::bit_floor(std::min({planner.tunable("warps", 8, {2, 4, 8, 16}), std::bit_ceil(k_tiles),
                               most_group_items(unit, limits) / unit.lanes,
                               (limits.local_memory_bytes - alignment_slack_bytes) / warp_bytes}));
  const std::size_t groups = base::ceil_div(product.n, columns), step = warps * WeightTiles::tile_k;
  const std::size_t splits =
      splits_to_fill(groups * product.batches(), product.k / step, limits.compute_units);
  const std::size_t split_length = choose_split_length(splits, product, step, 8 * step, planner);
  // The kernel counts the bytes to a pair's partner in 32 bits.
  const bool takes_pairs =
      split_length >= product.k && pair_distance_of(product) * product.b.column_stride < 1U << 30;
  const Product taken =
      with_few_row_fusions(product, takes_pairs ? pair_run(product, columns / 2, columns) : 0);
  add_split_k(plan, taken, split_length, [&](const Product& part) {
    return part.complete({.file = "ops/gemm/quantized_gemv.cl",
                          .defines = {unit.define(),
                                      weights.define(),
                                      {"STAGES", stages},
                                      {"ROWS", rows},
                                      {"WARPS", warps},
                                      {"WARP_FLOATS", warp_floats}},
                          .kernel = kernels::gemm_quantized_gemv{part.parameters()},
                          .geometry = GridBlock{Grid{groups, part.splits(), part.batches()},
                                                Block{warps * unit.lanes, 1, 1}},
                          .feature = &program::matrix_unit});
  });
}

}  // namespace weft::ops::gemm
