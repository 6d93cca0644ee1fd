// How a GPU's group takes a pass: the tile, the stages and the layout of local memory.
#pragma once

#include "ops/fft/pass.hpp"

namespace weft::ops::fft {

/// The least that global memory moves at once.
inline constexpr std::size_t sector_bytes = 32;

/// As in portable.cl. A pitch of 0 stands for global memory.
struct Exchange {
  std::size_t pitch = 0, run = 1, padding = 0;
};

struct Stage {
  std::size_t radix, span;
  bool deals_across;
  bool turns = false, returns = false;
  Exchange from{}, to{};
};

/// What a tiling aims at, and must keep within.
struct TilingChoices {
  /// The points of a tile, unless one line or a row of `row_bytes` needs more.
  std::size_t tile_points;
  /// What neighbouring lines should fill, where they are read or written across.
  std::size_t row_bytes;
  /// A work-item holds about `item_points`, or in a large tile `most_item_points`.
  std::size_t item_points, most_item_points;
  std::size_t most_tile_points;
  std::size_t local_bytes;
};

struct Tiling {
  std::size_t lines, group_items;
  /// Of the first transform, without the stages that only reorder.
  Factors radices{};
  std::vector<Stage> stages{};

  Tiling(const Pass& pass, const TilingChoices& choices, const geometry::DeviceLimits& limits);

  /// The most that a work-item holds in any stage.
  std::size_t item_points(std::size_t length) const;
  std::size_t local_points() const;
};

}  // namespace weft::ops::fft
