// Kernels that are compiled again, from their program's text behind a prelude, for the launches
// that the original cannot take. Callers hold the kernel's mutex.
#pragma once

#include <cstddef>

#include "program/program.hpp"

namespace weft::program {

/// Makes the remainder kernel, or else marks the kernel as one that needs a single launch.
void make_remainder_kernel(KernelState& kernel, std::size_t device_index);

/// The kernel as compiled for its largest block, on a driver with `Quirks::group_range_attribute`.
/// Throws InvalidArgument if there can be none that takes `block`.
const DeviceKernel& kernel_for_large_block(KernelState& kernel, std::size_t device_index,
                                           const Extent& block);

}  // namespace weft::program
