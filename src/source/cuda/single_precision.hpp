#pragma once

#include "source/cuda/tree.hpp"

namespace weft::source::cuda {

/// For a device without doubles. A literal such as `0.5` makes C++ compute in double precision.
/// This does that work in floats where they give the same result, and refuses the rest.
void keep_to_single_precision(Module& module, Routine& routine);

}  // namespace weft::source::cuda
