#include "ops/gemm/tiled.hpp"

#include "ops/common/nvidia/nvidia.hpp"
#include "ops/common/tilings.hpp"
#include "ops/gemm/quantized.hpp"
#include "ops/gemm/skinny.hpp"

namespace weft::ops::gemm {
namespace {

constexpr CostModel tiled_costs{
    .line = 3500, .lines_to_start = 32, .launch = 1.5e6, .partial_sum = 150, .busy_workers = 256};

/// The READ_ values of k_tile.cl.
enum class KTileRead { along_x, along_k, vectors };

/// For an operand that has a row for each k: B, or the transpose of A.
KTileRead best_read(const TiledKernel& kernel, const Matrix& matrix, std::size_t columns) {
  // No asynchronous copy takes four f64.
  const bool has_vectors = !kernel.on_tensor_cores || matrix.type != Scalar::f64;
  if (has_vectors && matrix.has_vector_rows(columns, 4)) return KTileRead::vectors;
  return matrix.row_stride == 1 ? KTileRead::along_k : KTileRead::along_x;
}

std::size_t k_tile_bytes(const TiledKernel& kernel, const Tiling& tiling, const Product& product) {
  constexpr std::size_t most_padding = 2 * 4;
  return kernel.stages * tiling.tile_k * (tiling.tile_m + tiling.tile_n + most_padding) *
         size_of(accumulator_type(product.operand_type()));
}

bool k_tiles_fit(const TiledKernel& kernel, const Tiling& tiling, const Product& product,
                 const dispatch::Planner& planner) {
  const geometry::DeviceLimits& limits = planner.limits;
  const std::size_t room =
      kernel.on_tensor_cores ? nvidia::most_local_bytes(planner) : limits.local_memory_bytes;
  return k_tile_bytes(kernel, tiling, product) <= room &&
         tiling.workers() <= std::min(limits.max_group_items, limits.max_group_extent[0]) &&
         product.batches() <= limits.max_groups[2];
}

/// A work-item holds its accumulators, one line's fragments, and its share of the next k-tile with
/// an address for each entry. The kernel for tensor cores copies without them.
std::size_t tiled_registers(const TiledKernel& kernel, const Tiling& tiling, Scalar type) {
  const std::size_t fetched =
      kernel.on_tensor_cores ? 0
                             : (tiling.tile_m + tiling.tile_n) * tiling.tile_k / tiling.workers();
  const std::size_t values =
      tiling.worker_m * tiling.worker_n + tiling.worker_m + tiling.worker_n + fetched;
  return values * registers_of(type) + 2 * fetched + bookkeeping_registers;
}

dispatch::Step tiled_step(const TiledKernel& kernel, const Tiling& tiling, const Product& product,
                          const dispatch::Planner& planner) {
  dispatch::Step step = product.complete(
      {.file = std::string{kernel.file},
       .defines = {{"TILE_M", tiling.tile_m},
                   {"TILE_N", tiling.tile_n},
                   {"TILE_K", tiling.tile_k},
                   {"ITEM_M", tiling.worker_m},
                   {"ITEM_N", tiling.worker_n},
                   {"STAGES", kernel.stages},
                   {"ON_TENSOR_CORES", kernel.on_tensor_cores},
                   {"A_READ",
                    static_cast<int>(best_read(kernel, product.a.transposed(), product.m))},
                   {"B_READ", static_cast<int>(best_read(kernel, product.b, product.n))},
                   {"C_VECTORS", product.c.has_vector_rows(product.n, 4)}},
       .kernel = kernel.call(product),
       .geometry = GridBlock{Grid{tiling.tiles(product), product.splits(), product.batches()},
                             Block{tiling.workers(), 1, 1}}});
  if (kernel.on_tensor_cores) step.defines.push_back(nvidia::tall_f64_define(planner.device));
  if (k_tile_bytes(kernel, tiling, product) > planner.limits.local_memory_bytes)
    step.feature = &nvidia::extra_local_memory;
  return step;
}

}  // namespace

dispatch::Plan plan_tiled(const TiledKernel& kernel, const dispatch::Problem& problem,
                          dispatch::Planner& planner) {
  const Product given{problem};
  if (given.b.format) return plan_quantized(kernel.variant, problem, planner);
  const Product product = given.with_row_major_result();
  if (auto skinny = plan_skinny(product, &kernel.variant == &nvidia_variant, planner))
    return std::move(*skinny);

  const auto fits = [&](const Tiling& tiling) {
    return k_tiles_fit(kernel, tiling, product, planner);
  };
  const auto registers = [&](const Tiling& tiling) {
    return tiled_registers(kernel, tiling, product.operand_type());
  };
  const std::optional<SplitK> split_k =
      choose_split_k(kernel.tilings, fits, tiled_costs, product, planner, registers);
  if (!split_k) return naive_variant.plan(problem, planner);
  dispatch::Plan plan;
  add_split_k(plan, product, split_k->split_length, [&](const Product& part) {
    return tiled_step(kernel, split_k->tiling, part, planner);
  });
  return plan;
}

}  // namespace weft::ops::gemm
