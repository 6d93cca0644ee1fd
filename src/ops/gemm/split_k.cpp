#include "ops/gemm/split_k.hpp"

#include <algorithm>
#include <cmath>

#include "base/checked.hpp"
#include "ops/common/tilings.hpp"

namespace weft::ops::gemm {
namespace {

/// Leaves room to round a count up to whole tiles within an int.
constexpr std::size_t max_tiled_count = (std::size_t{1} << 31) - 1024;

constexpr std::size_t accurate_tile_k = 2048;

constexpr std::initializer_list<std::int64_t> split_counts{1, 2, 3, 4, 6, 8, 16, 32, 64, 128, 256};

/// The time of the compute unit with the most work. Large tiles are faster, but leave units idle if
/// there are few, and waste more at the edges. Cutting k into `splits` makes more groups, at the
/// price of a second launch.
double estimated_time(const Tiling& tiling, std::size_t splits, const CostModel& costs,
                      const Product& product, std::size_t units) {
  const auto real = [](std::size_t count) { return static_cast<double>(count); };
  const double share = real(product.batches()) / real(units);
  const std::size_t turns =
      base::ceil_div(tiling.tiles(product) * product.batches() * splits, units);
  const bool stalls = splits > 1 && turns * tiling.workers() < costs.busy_workers;
  const double speed = tiling.speed * (stalls ? 0.8 : 1);
  const double line = real(turns * tiling.tile_m * tiling.tile_n) / speed;
  const double lines =
      real(base::round_up(base::ceil_div(product.k, splits), tiling.tile_k)) + costs.lines_to_start;
  const double reading = costs.operand * real(product.m + product.n) * real(product.k) * share;
  const double time = std::max(std::hypot(line, costs.line) * lines, reading);
  if (splits == 1) return time;
  return time + costs.launch + costs.partial_sum * real(splits * product.m * product.n) * share;
}

std::size_t best_splits(const Tiling& tiling, const CostModel& costs, const Product& product,
                        std::size_t units) {
  if (tiling.tiles(product) * product.batches() >= 4 * units) return 1;
  const std::int64_t best = *std::ranges::min_element(split_counts, {}, [&](std::int64_t splits) {
    return estimated_time(tiling, static_cast<std::size_t>(splits), costs, product, units);
  });
  return static_cast<std::size_t>(best);
}

bool can_count(const Tiling& tiling, const Product& product, const geometry::DeviceLimits& limits) {
  const std::size_t groups = tiling.tiles(product) * product.batches();
  return std::max({product.m, product.n, product.k, groups}) <= max_tiled_count &&
         groups <= std::min(limits.max_groups[0], limits.max_global_items / limits.max_group_items);
}

}  // namespace

std::size_t Tiling::tiles(const Product& product) const {
  return base::ceil_div(product.m, tile_m) * base::ceil_div(product.n, tile_n);
}

std::optional<SplitK> choose_split_k(std::span<const Tiling> tilings,
                                     const std::function<bool(const Tiling&)>& fits,
                                     const CostModel& costs, const Product& product,
                                     dispatch::Planner& planner,
                                     const std::function<std::size_t(const Tiling&)>& registers) {
  const std::size_t units = planner.limits.compute_units;
  std::vector<TilingOption> options;
  for (std::size_t row = 0; row < tilings.size(); ++row) {
    const Tiling& tiling = tilings[row];
    if (!fits(tiling) || !can_count(tiling, product, planner.limits)) continue;
    const std::size_t splits = best_splits(tiling, costs, product, units);
    options.push_back({row,
                       {tiling.tile_m, tiling.tile_n, tiling.tile_k},
                       estimated_time(tiling, splits, costs, product, units),
                       registers ? registers(tiling) : 0});
  }
  if (options.empty()) return {};
  const Tiling& tiling = tilings[choose_tiling({"tile_m", "tile_n", "tile_k"}, options, planner)];
  return SplitK{tiling, choose_split_length(best_splits(tiling, costs, product, units), product,
                                            tiling.tile_k, accurate_tile_k, planner)};
}

std::size_t accurate_splits(const Product& product, std::size_t accurate_k) {
  if (product.k <= dispatch::max_serial_terms) return 1;
  const std::size_t affordable_k = 16 * std::min(product.m, product.n);
  return base::ceil_div(product.k, std::max(accurate_k, affordable_k));
}

std::size_t choose_split_length(std::size_t default_splits, const Product& product,
                                std::size_t step, std::size_t accurate_k,
                                dispatch::Planner& planner) {
  const std::size_t splits = std::max(planner.tunable("k_splits", default_splits, split_counts),
                                      accurate_splits(product, accurate_k));
  return base::round_up(base::ceil_div(product.k, splits), step);
}

}  // namespace weft::ops::gemm
