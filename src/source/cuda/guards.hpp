#pragma once

#include <span>

#include "source/cuda/preprocess.hpp"
#include "source/cuda/tree.hpp"

namespace weft::source::cuda {

/// Warns of each guard that leaves a gap, and of the nearest one to a kernel that does nothing.
void warn_of_guards(std::span<const ArchitectureGuard> guards, Module& module);

}  // namespace weft::source::cuda
