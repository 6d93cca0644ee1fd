#pragma once

#include <stdexcept>

#include "graph/command.hpp"

namespace weft::graph {

/// A recording with its programs built, its memory allocated and its arguments set.
struct Lowered {
  std::vector<runtime::Enqueue> steps{};
  /// The application's, which they use.
  std::vector<std::shared_ptr<runtime::Allocation>> allocations{};
  std::size_t commands = 0, buffered_commands = 0;
  std::size_t temporary_bytes = 0;
  std::string description{};
};

/// A call that something was fused into could not be built.
struct UnbuiltFusion : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Throws that, or what a plain call would if its programs cannot be built.
Lowered lower(const Queue& queue, const Recording& recording, const BuildObserver& on_progress);

}  // namespace weft::graph
