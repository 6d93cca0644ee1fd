#include "ops/gemm/tiled.hpp"

#include <limits>

#include <fmt/format.h>

#include "base/checked.hpp"

namespace weft::ops::gemm {
namespace {

/// The kernels count rows, columns and groups in 32 bits.
constexpr std::size_t max_tiled_count = std::numeric_limits<std::int32_t>::max();

/// The READ_ values of slab.cl.
enum class SlabRead { along_x, along_k, vectors };

Matrix exchange_strides(Matrix matrix) {
  std::swap(matrix.row_stride, matrix.column_stride);
  return matrix;
}

/// The kernels write along C's rows, so a column-major C is computed as C' = B' * A'.
Product with_row_major_result(const Product& product) {
  if (product.c.column_stride <= product.c.row_stride) return product;
  Product turned = product;
  std::swap(turned.m, turned.n);
  turned.a = exchange_strides(product.b);
  turned.b = exchange_strides(product.a);
  turned.c = exchange_strides(product.c);
  return turned;
}

bool has_vector_rows(const Matrix& matrix, std::size_t columns) {
  return matrix.column_stride == 1 && matrix.row_stride % 4 == 0 && matrix.offset % 4 == 0 &&
         columns % 4 == 0;
}

/// For an operand that has a row for each k: B, or the transpose of A.
SlabRead best_read(const Matrix& matrix, std::size_t columns) {
  if (has_vector_rows(matrix, columns)) return SlabRead::vectors;
  return matrix.row_stride == 1 ? SlabRead::along_k : SlabRead::along_x;
}

std::size_t tile_count(const Tiling& tiling, const Product& product) {
  return base::ceil_div(product.m, tiling.tile_m) * base::ceil_div(product.n, tiling.tile_n);
}

bool tiling_fits(const Tiling& tiling, std::size_t stages, const Product& product,
                 const geometry::DeviceLimits& limits) {
  constexpr std::size_t most_padding = 2 * 4;
  const std::size_t local_bytes =
      stages * tiling.tile_k * (tiling.tile_m + tiling.tile_n + most_padding) * sizeof(float);
  const std::size_t tiles = tile_count(tiling, product);
  return local_bytes <= limits.local_memory_bytes &&
         tiling.group_items() <= std::min(limits.max_group_items, limits.max_group_extent[0]) &&
         std::max({product.m, product.n, product.k, tiles}) <= max_tiled_count &&
         tiles <= std::min(limits.max_groups[0], limits.max_global_items / tiling.group_items());
}

/// The time of the compute unit with the most tiles, in arbitrary units. Large tiles are faster,
/// but leave units idle if there are few, and waste more at the edges.
double estimated_time(const Tiling& tiling, const Product& product, std::size_t compute_units) {
  const std::size_t turns = base::ceil_div(tile_count(tiling, product), compute_units);
  return static_cast<double>(turns * tiling.tile_m * tiling.tile_n) / tiling.speed;
}

/// Null if none fits.
const Tiling* choose_tiling(const TiledKernel& kernel, const Product& product,
                            dispatch::Planner& planner) {
  std::vector<std::int64_t> fitting;
  for (const Tiling& tiling : kernel.tilings) {
    if (tiling_fits(tiling, kernel.stages, product, planner.limits))
      fitting.push_back(&tiling - kernel.tilings.data());
  }
  if (fitting.empty()) return nullptr;

  const std::int64_t fastest = std::ranges::min(fitting, {}, [&](std::int64_t place) {
    return estimated_time(kernel.tilings.data()[place], product, planner.limits.compute_units);
  });
  const auto setting = planner.settings.find("tiling");
  const std::int64_t chosen = setting == planner.settings.end() ? fastest : setting->second;
  if (std::ranges::count(fitting, chosen) == 0) {
    throw InvalidArgument{
        fmt::format("gemm: there is no tiling {} that fits {}", chosen, planner.device.name),
        fmt::format("try one of {}", fmt::join(fitting, ", "))};
  }
  planner.tunables.push_back({"tiling", chosen, std::move(fitting)});
  return kernel.tilings.data() + chosen;
}

}  // namespace

dispatch::Plan plan_tiled(const TiledKernel& kernel, const dispatch::Problem& problem,
                          dispatch::Planner& planner) {
  const Product product = with_row_major_result(Product{problem});
  const Tiling* tiling = choose_tiling(kernel, product, planner);
  if (tiling == nullptr) return naive_variant.plan(problem, planner);

  const SlabRead a_read = best_read(exchange_strides(product.a), product.m);
  const SlabRead b_read = best_read(product.b, product.n);
  dispatch::Step step{
      .file = std::string{kernel.file},
      .defines = {{"TILE_M", tiling->tile_m},
                  {"TILE_N", tiling->tile_n},
                  {"TILE_K", tiling->tile_k},
                  {"ITEM_M", tiling->item_m},
                  {"ITEM_N", tiling->item_n},
                  {"STAGES", kernel.stages},
                  {"A_READ", static_cast<int>(a_read)},
                  {"B_READ", static_cast<int>(b_read)},
                  {"C_VECTORS", has_vector_rows(product.c, product.n)}},
      .kernel = std::string{kernel.name},
      .geometry = GridBlock{Grid{tile_count(*tiling, product)}, Block{tiling->group_items()}},
      .arguments = {product.m, product.n, product.k, Product::alpha, Product::beta}};
  for (const Matrix& matrix : {product.a, product.b, product.c}) matrix.pass_to(step);
  return {{std::move(step)}};
}

}  // namespace weft::ops::gemm
