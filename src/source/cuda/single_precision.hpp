#pragma once

#include <string_view>

#include "source/cuda/semantics.hpp"

namespace weft::source::cuda {

/// For a device without doubles. A literal such as `0.5` makes C++ compute in double precision.
/// This does that work in floats where they give the same result, and refuses the rest.
void keep_to_single_precision(Module& module, Routine& routine);

/// A call such as `fmax(x, 0.0)`, whose doubles all equal floats and whose function never rounds,
/// as a call on those floats. Null for any other.
Operand call_on_floats(Semantics& make, std::string_view function, Operands arguments, Position at);

}  // namespace weft::source::cuda
