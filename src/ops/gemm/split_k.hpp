// How the GPU variants share a product out among groups: tiles of C, and split-K.
#pragma once

#include <span>

#include "ops/gemm/product.hpp"

namespace weft::ops::gemm {

/// One way to cut up a product.
struct Tiling {
  /// A group's part of C, and how far along k it gets in one step.
  std::size_t tile_m, tile_n, tile_k;
  /// A worker's part of that. The kernel says whether that is a work-item, a warp or a warpgroup.
  std::size_t worker_m, worker_n;
  /// How fast a busy compute unit is with it, against the best in its table.
  double speed;

  constexpr std::size_t workers() const { return tile_m / worker_m * (tile_n / worker_n); }
  /// In one matrix of the batch.
  std::size_t tiles(const Product& product) const;
};

/// What things cost, in the multiply-adds that a compute unit could do meanwhile.
struct CostModel {
  /// The least that a step of one along k takes, however little it does.
  double line;
  /// To start and to end a tile, in such steps.
  double lines_to_start;
  /// For split-K: the second launch, and each partial sum's way to memory and back.
  double launch;
  double partial_sum;
  /// To read an entry of A or B for the first time.
  double operand = 0;
  /// If splits leave it fewer workers than this, a compute unit stalls for a fifth of the time.
  std::size_t busy_workers = 0;
};

struct SplitK {
  Tiling tiling;
  std::size_t split_length;
};

/// The tiling and split-K that should finish first, among the tilings that `fits` accepts and the
/// kernels can count in 32 bits; nothing if there is none. k is split if C is too small to fill the
/// device, or for accuracy. The tunables are the tile's sizes and "k_splits". `registers` is an
/// estimate of what a work-item needs, if the kernel has one.
std::optional<SplitK> choose_split_k(
    std::span<const Tiling> tilings, const std::function<bool(const Tiling&)>& fits,
    const CostModel& costs, const Product& product, dispatch::Planner& planner,
    const std::function<std::size_t(const Tiling&)>& registers = {});

/// Split-K for accuracy: a very long k is cut into splits of `accurate_k`, or into longer ones if
/// their sums would not stay small beside A and B.
std::size_t accurate_splits(const Product& product, std::size_t accurate_k);

/// Declares "k_splits", and gives the length of a split: a multiple of `step`. There are at least
/// `accurate_splits`.
std::size_t choose_split_length(std::size_t default_splits, const Product& product,
                                std::size_t step, std::size_t accurate_k,
                                dispatch::Planner& planner);

}  // namespace weft::ops::gemm
