#pragma once

#include <cstddef>
#include <deque>
#include <span>
#include <vector>

#include <weft/argument.hpp>
#include <weft/limits.hpp>

#include "source/bounds/local_room.hpp"

namespace weft::program {

/// The room that a kernel's local memory leaves a planner, kept for recent sizes of its arguments.
class LocalRooms {
 public:
  LocalRooms(source::bounds::LocalMemoryUse use, std::size_t max_items, bool has_dynamic_shared);

  /// What the kernel's own arrays leave, whatever its arguments will be.
  geometry::LocalRoom of_arrays() { return use_.room({}, max_items_); }

  /// Allocates only for sizes that are new. The result lasts until the next call.
  const geometry::LocalRoom& with(std::span<const Argument> arguments);

 private:
  struct Known {
    std::vector<source::bounds::LocalSize> sizes;
    geometry::LocalRoom room;
  };

  source::bounds::LocalMemoryUse use_;
  std::size_t max_items_;
  bool has_dynamic_shared_;
  std::vector<source::bounds::LocalSize> sizes_;
  std::deque<Known> known_;
};

}  // namespace weft::program
