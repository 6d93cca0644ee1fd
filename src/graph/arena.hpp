#pragma once

#include <span>
#include <vector>

namespace weft::graph {

/// Memory that the commands from `first` to `last` need.
struct Lifetime {
  std::size_t bytes, first, last;
};

/// Blocks of memory, each of which serves lifetimes that do not meet.
struct Arena {
  explicit Arena(std::span<const Lifetime> lifetimes);

  std::vector<std::size_t> block_bytes;
  /// For each lifetime.
  std::vector<std::size_t> block_of;
};

}  // namespace weft::graph
