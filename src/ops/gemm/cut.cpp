#include "ops/gemm/cut.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/checked.hpp"

namespace weft::ops::gemm {
namespace {

/// Leaves room to round a count up to whole tiles within an int.
constexpr std::size_t max_tiled_count = (std::size_t{1} << 31) - 1024;

constexpr std::size_t accurate_tile_k = 2048;

constexpr std::initializer_list<std::int64_t> part_counts{1, 2, 3, 4, 6, 8, 16, 32, 64, 128, 256};

/// The time of the compute unit with the most work. Large tiles are faster, but leave units idle if
/// there are few, and waste more at the edges. Cutting k into `parts` makes more groups, at the
/// price of a second launch.
double estimated_time(const Tiling& tiling, std::size_t parts, const Prices& prices,
                      const Product& product, std::size_t units) {
  const auto real = [](std::size_t count) { return static_cast<double>(count); };
  const double share = real(product.batches()) / real(units);
  const std::size_t turns =
      base::ceil_div(tiling.tiles(product) * product.batches() * parts, units);
  const double line = real(turns * tiling.tile_m * tiling.tile_n) / tiling.speed;
  const double lines = real(base::ceil_div(product.k, parts)) + prices.lines_to_start;
  const double reading = prices.factor * real(product.m + product.n) * real(product.k) * share;
  const double time = std::max(std::hypot(line, prices.line) * lines, reading);
  if (parts == 1) return time;
  return time + prices.launch + prices.partial_sum * real(parts * product.m * product.n) * share;
}

std::size_t best_parts(const Tiling& tiling, const Prices& prices, const Product& product,
                       std::size_t units) {
  if (tiling.tiles(product) * product.batches() >= 4 * units) return 1;
  const std::int64_t best = *std::ranges::min_element(part_counts, {}, [&](std::int64_t parts) {
    return estimated_time(tiling, static_cast<std::size_t>(parts), prices, product, units);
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

std::optional<Cut> choose_cut(std::span<const Tiling> tilings,
                              const std::function<bool(const Tiling&)>& fits, const Prices& prices,
                              const Product& product, dispatch::Planner& planner) {
  std::vector<std::int64_t> fitting;
  for (const Tiling& tiling : tilings) {
    if (fits(tiling) && can_count(tiling, product, planner.limits))
      fitting.push_back(&tiling - tilings.data());
  }
  if (fitting.empty()) return {};

  const std::size_t units = planner.limits.compute_units;
  const std::int64_t fastest = *std::ranges::min_element(fitting, {}, [&](std::int64_t place) {
    const Tiling& tiling = tilings.data()[place];
    return estimated_time(tiling, best_parts(tiling, prices, product, units), prices, product,
                          units);
  });
  const auto setting = planner.settings.find("tiling");
  const std::int64_t chosen = setting == planner.settings.end() ? fastest : setting->second;
  if (std::ranges::count(fitting, chosen) == 0) {
    throw InvalidArgument{
        fmt::format("gemm: there is no tiling {} that fits {}", chosen, planner.device.name),
        fmt::format("try one of {}", fmt::join(fitting, ", "))};
  }
  planner.tunables.push_back({"tiling", chosen, std::move(fitting)});
  const Tiling& tiling = tilings.data()[chosen];
  return Cut{tiling, choose_part_k(best_parts(tiling, prices, product, units), product,
                                   tiling.tile_k, accurate_tile_k, planner)};
}

std::size_t accurate_parts(const Product& product, std::size_t accurate_k) {
  if (product.k <= dispatch::max_serial_terms) return 1;
  const std::size_t affordable_k = 16 * std::min(product.m, product.n);
  return base::ceil_div(product.k, std::max(accurate_k, affordable_k));
}

std::size_t choose_part_k(std::size_t usual_parts, const Product& product, std::size_t step,
                          std::size_t accurate_k, dispatch::Planner& planner) {
  const std::size_t parts = std::max(planner.tunable("k_parts", usual_parts, part_counts),
                                     accurate_parts(product, accurate_k));
  return base::round_up(base::ceil_div(product.k, parts), step);
}

}  // namespace weft::ops::gemm
