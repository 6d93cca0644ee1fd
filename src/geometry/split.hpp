#pragma once

#include <array>
#include <cstddef>

#include <weft/geometry.hpp>

#include "geometry/limits.hpp"

namespace weft::geometry {

/// A box of a range, to be launched with a global offset.
struct Piece {
  std::array<std::size_t, 3> offset{};
  NDRange range{};
};

/// Boxes that hold each item of a range once. Along each dimension, a box starts at 0 or ends where
/// the range does, its offset is even, and it leaves fewer than 2^16 items after it.
struct Pieces {
  std::array<Piece, 8> boxes{};
  std::size_t count = 0;

  const Piece* begin() const { return boxes.data(); }
  const Piece* end() const { return boxes.data() + count; }
};

/// Whether `group`, the best that divides `items`, wastes more time than further launches cost.
bool is_awkward(const Extent& items, const Extent& group, const DeviceLimits& device,
                const KernelLimits& kernel);

/// Cuts the remainders off an awkward range, so that nearly all of it runs in good groups. Any
/// other range stays in one piece. Throws as plan_range does, and allocates only to throw.
Pieces split_range(const Items& items, const DeviceLimits& device, const KernelLimits& kernel);

}  // namespace weft::geometry
