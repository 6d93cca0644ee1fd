#include "ops/gemm/tiled.hpp"

#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "base/checked.hpp"

namespace weft::ops::gemm {
namespace {

/// The kernels count rows, columns and groups in 32 bits.
constexpr std::size_t max_tiled_count = std::numeric_limits<std::int32_t>::max();

/// Into how many parts k may be cut.
constexpr std::initializer_list<std::int64_t> part_counts{1, 2, 4, 8, 16, 32, 64, 128, 256};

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

/// The time of the compute unit with the most work, in multiply-adds at its best speed. Large tiles
/// are faster, but leave units idle if there are few, and waste more at the edges. Cutting k into
/// `parts` makes more groups, at the price of a second launch.
double estimated_time(const Tiling& tiling, std::size_t parts, const Product& product,
                      std::size_t units) {
  constexpr double line_latency = 3500;  // What a step along k takes, however little it does.
  constexpr double lines_to_start = 32;
  constexpr double launch_time = 1.5e6;
  constexpr double partial_entry_time = 150;

  const std::size_t turns = base::ceil_div(tile_count(tiling, product) * parts, units);
  const double line = static_cast<double>(turns * tiling.tile_m * tiling.tile_n) / tiling.speed;
  const double time = std::hypot(line, line_latency) *
                      (static_cast<double>(base::ceil_div(product.k, parts)) + lines_to_start);
  if (parts == 1) return time;
  const std::size_t entries = parts * product.m * product.n / units;
  return time + launch_time + partial_entry_time * static_cast<double>(entries);
}

std::size_t best_parts(const Tiling& tiling, const Product& product, std::size_t units) {
  if (tile_count(tiling, product) >= 4 * units) return 1;
  const std::int64_t best = *std::ranges::min_element(part_counts, {}, [&](std::int64_t parts) {
    return estimated_time(tiling, static_cast<std::size_t>(parts), product, units);
  });
  return static_cast<std::size_t>(best);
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

  const std::size_t units = planner.limits.compute_units;
  const std::int64_t fastest = *std::ranges::min_element(fitting, {}, [&](std::int64_t place) {
    const Tiling& tiling = kernel.tilings.data()[place];
    return estimated_time(tiling, best_parts(tiling, product, units), product, units);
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

/// All but the arguments from alpha on. With `part_k` less than k, it writes partial results.
dispatch::Step multiply_step(const TiledKernel& kernel, const Tiling& tiling,
                             const Product& product, std::size_t part_k) {
  const bool split = part_k < product.k;
  const bool c_vectors = split ? product.n % 4 == 0 : has_vector_rows(product.c, product.n);
  const std::size_t parts = split ? base::ceil_div(product.k, part_k) : 1;
  const SlabRead a_read = best_read(exchange_strides(product.a), product.m);
  const SlabRead b_read = best_read(product.b, product.n);
  return {.file = std::string{kernel.file},
          .defines = {{"TILE_M", tiling.tile_m},
                      {"TILE_N", tiling.tile_n},
                      {"TILE_K", tiling.tile_k},
                      {"ITEM_M", tiling.item_m},
                      {"ITEM_N", tiling.item_n},
                      {"STAGES", kernel.stages},
                      {"A_READ", static_cast<int>(a_read)},
                      {"B_READ", static_cast<int>(b_read)},
                      {"C_VECTORS", c_vectors},
                      {"SPLIT_K", split}},
          .kernel = std::string{kernel.name},
          .geometry =
              GridBlock{Grid{tile_count(tiling, product), parts}, Block{tiling.group_items(), 1}},
          .arguments = {product.m, product.n, product.k, part_k}};
}

dispatch::Plan plan_whole(dispatch::Step multiply, const Product& product) {
  multiply.arguments.insert(multiply.arguments.end(), {Product::alpha, Product::beta});
  for (const Matrix& matrix : {product.a, product.b, product.c}) matrix.pass_to(multiply);
  return {{std::move(multiply)}};
}

dispatch::Plan plan_in_parts(dispatch::Step multiply, const Product& product, std::size_t parts) {
  dispatch::Plan plan;
  const dispatch::ScratchAt partial = plan.add_scratch(
      base::checked_multiply(product.m * product.n, parts * sizeof(float), "GEMM's partial sums"));
  multiply.arguments.insert(multiply.arguments.end(), {1.0F, 0.0F});
  product.a.pass_to(multiply);
  product.b.pass_to(multiply);
  multiply.arguments.insert(multiply.arguments.end(), {partial, 0, product.n, 1});

  dispatch::Step combine{
      .file = "ops/gemm/combine.cl",
      .kernel = "gemm_combine",
      .geometry = AtLeast{product.n, product.m},
      .arguments = {product.m, product.n, parts, partial, Product::alpha, Product::beta}};
  product.c.pass_to(combine);
  plan.steps = {std::move(multiply), std::move(combine)};
  return plan;
}

}  // namespace

dispatch::Plan plan_tiled(const TiledKernel& kernel, const dispatch::Problem& problem,
                          dispatch::Planner& planner) {
  const Product product = with_row_major_result(Product{problem});
  const Tiling* tiling = choose_tiling(kernel, product, planner);
  if (tiling == nullptr) return naive_variant.plan(problem, planner);

  const std::size_t parts = planner.tunable(
      "k_parts", best_parts(*tiling, product, planner.limits.compute_units), part_counts);
  const std::size_t part_k = base::round_up(base::ceil_div(product.k, parts), tiling->tile_k);
  dispatch::Step multiply = multiply_step(kernel, *tiling, product, part_k);
  if (part_k >= product.k) return plan_whole(std::move(multiply), product);
  return plan_in_parts(std::move(multiply), product, base::ceil_div(product.k, part_k));
}

}  // namespace weft::ops::gemm
