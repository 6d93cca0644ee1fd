#pragma once

#include "source/cuda/tree.hpp"

namespace weft::source::cuda {

/// OpenCL C cannot end a thread but by returning from its kernel. So this turns each trap into a
/// note in `weft_fate` and a `return`, and follows each call that may trap with a test and another
/// `return`. Both are moved out of their expressions into statements of their own.
///
/// Sets Routine::may_trap and Module::traps, and leaves routines that cannot trap as they are.
/// Throws Refusal.
void lower_traps(Module& module);

}  // namespace weft::source::cuda
