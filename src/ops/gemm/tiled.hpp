// The host's side of the kernels that are built on cl_kernels/ops/gemm/{tile,slab}.cl.
#pragma once

#include <algorithm>
#include <span>

#include "ops/gemm/gemm.hpp"

namespace weft::ops::gemm {

/// One way to cut up a product. Every size is a power of two.
struct Tiling {
  /// A group's part of C, and how far along k it gets from one barrier to the next.
  std::size_t tile_m, tile_n, tile_k;
  /// A work-item's part of that.
  std::size_t item_m, item_n;
  /// How fast a busy compute unit is with it, against the best in its table.
  double speed;

  constexpr std::size_t group_items() const { return tile_m / item_m * (tile_n / item_n); }

  /// Whether the kernels can share out the sums and the copies evenly.
  constexpr bool is_valid() const {
    const std::size_t narrow = std::min(tile_m, tile_n);
    return item_m >= 4 && item_n >= 4 && tile_m >= 2 * item_m && tile_n >= 2 * item_n &&
           tile_k >= 8 && group_items() >= 8 && narrow / 4 * tile_k >= group_items();
  }
};

struct TiledKernel {
  std::string_view file;
  std::string_view name;
  /// How many slabs of each operand it keeps in local memory.
  std::size_t stages;
  std::span<const Tiling> tilings;
};

/// Plans with the tiling that fits the device and should finish first: one launch, or two if C is
/// too small to fill the device and k is cut into parts. The tunables are "tiling", a place in the
/// table, and "k_parts". If no tiling fits, or a size is past 2^31, the plan is the naive one.
dispatch::Plan plan_tiled(const TiledKernel& kernel, const dispatch::Problem& problem,
                          dispatch::Planner& planner);

}  // namespace weft::ops::gemm
