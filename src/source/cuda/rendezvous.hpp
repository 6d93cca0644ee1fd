#pragma once

#include "source/cuda/tree.hpp"

namespace weft::source::cuda {

/// In CUDA the lanes of a mask meet even if they call a warp function from different arms of a
/// branch. An emulated warp runs the arms one after the other, so they would miss each other.
///
/// Whether they try to depends on the masks and on how the warps split, which only a launch shows.
/// So, in a kernel that has such calls on more than one divergent path, this puts a check before
/// each, which fails the launch. Sets Routine::checks_rendezvous. Throws Refusal.
void check_rendezvous(Module& module);

}  // namespace weft::source::cuda
