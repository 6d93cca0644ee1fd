#pragma once

#include "source/cuda/tree.hpp"

namespace weft::source::cuda {

/// CUDA lets some of a block's threads shuffle, vote, or wait for those that have not returned.
/// Through local memory each of these takes a barrier, which in OpenCL all must reach. A
/// sub-group's shuffles likewise need all of its lanes.
///
/// So, wherever the threads may have parted before such an operation, this flattens the control
/// flow round it. Every thread passes through every arm, and repeats a loop while any thread that
/// it needs there does. A thread that CUDA would have sent elsewhere is idle meanwhile: `weft_idle`
/// holds the number of the place where it resumes, and all its own work is guarded by that. Code
/// where the threads provably stay together is left as it is.
///
/// Throws Refusal.
void run_in_lockstep(Module& module);

}  // namespace weft::source::cuda
