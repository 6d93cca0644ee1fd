// The pieces from which the variants make their plans.
#pragma once

#include "ops/common/tilings.hpp"
#include "ops/conv2d/conv2d.hpp"

namespace weft::ops::conv2d {

/// The layout that pack_filters.cl gives the weights.
struct Panels {
  /// A multiple of 16, or less than that.
  std::size_t filters;
  /// The filters' depth with its padding.
  std::size_t depth;
  /// Whether all the groups' filters are taken as one group's.
  bool joins_groups = false;
  /// Where the table of taps should go, if it is wanted.
  dispatch::Memory taps = nullptr;
};

/// Adds the step that packs the weights, and says where they then are.
dispatch::ScratchAt add_packed_filters(dispatch::Plan& plan, const Convolution& conv,
                                       const Panels& panels, const geometry::DeviceLimits& limits);

/// Adds a copy into scratch memory with the NHWC layout, and gives the copy.
images::Images add_channels_last_copy(dispatch::Plan& plan, const images::Images& images,
                                      const dispatch::Planner& planner);

/// The tiles of a product, as `tile_at` numbers them.
struct TileGrid {
  TileGrid(const Convolution& conv, std::size_t tile_pixels, std::size_t tile_filters);

  std::size_t across, down, count;

  kernels::TileGrid record() const {
    return {.across = images::divisor(across), .down = images::divisor(down)};
  }
};

/// What the choice among a GPU kernel's tilings goes by.
struct TileSpeed {
  std::size_t pixels, filters;
  /// How fast a busy compute unit is with it, against the best in its table.
  double speed;
};

/// Large tiles are faster, but leave units idle if there are few, and waste more at the edges.
double estimated_time(const TileSpeed& tile, const Convolution& conv,
                      const geometry::DeviceLimits& limits);

/// Whether sliding.cl can take the problem: its window is small, and its counts fit 31 bits.
bool can_slide(const Convolution& conv, const geometry::DeviceLimits& limits);
dispatch::Plan plan_sliding(const Convolution& conv, dispatch::Planner& planner);

/// The plan of direct.cl, which takes every problem.
dispatch::Plan plan_direct(const Convolution& conv, bool is_for_cpu,
                           const dispatch::Planner& planner);

}  // namespace weft::ops::conv2d
