// The host's side of the kernels that are built on cl_kernels/ops/gemm/{tile,k_tile}.cl. Their
// workers are work-items.
#pragma once

#include <algorithm>

#include "ops/gemm/split_k.hpp"

namespace weft::ops::gemm {

/// Whether the kernels can share out the sums and the copies evenly, given powers of two.
constexpr bool suits_k_tiles(const Tiling& tiling) {
  const std::size_t narrow = std::min(tiling.tile_m, tiling.tile_n);
  return tiling.worker_m >= 4 && tiling.worker_n >= 4 && tiling.tile_m >= 2 * tiling.worker_m &&
         tiling.tile_n >= 2 * tiling.worker_n && tiling.tile_k >= 8 && tiling.workers() >= 8 &&
         narrow / 4 * tiling.tile_k >= tiling.workers();
}

template <class Kernel>
dispatch::KernelCall call_of(const Product& product) {
  return Kernel{product.parameters()};
}

struct TiledKernel {
  const dispatch::Variant& variant;
  std::string_view file;
  dispatch::KernelCall (*call)(const Product&);
  /// How many k-tiles of each operand it keeps in local memory.
  std::size_t stages;
  std::span<const Tiling> tilings;
  /// A work-item's entries are then its share of a warp's, as in warp_tile.cl.
  bool on_tensor_cores = false;
};

/// Skinny and quantised products get their own plans, and one that no tiling fits the naive one.
dispatch::Plan plan_tiled(const TiledKernel& kernel, const dispatch::Problem& problem,
                          dispatch::Planner& planner);

}  // namespace weft::ops::gemm
