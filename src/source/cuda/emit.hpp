#pragma once

#include "source/cuda/tree.hpp"

namespace weft::source::cuda {

/// Writes the module's routines, after the support code, structs and tables that they need. Fills
/// in `text` and `origins`. Throws Refusal.
void emit(const Module& module, Translation& translation);

/// The most threads that a block of this kernel may have; 0 if only the device limits that.
std::size_t max_block_items(const Routine& kernel);

}  // namespace weft::source::cuda
