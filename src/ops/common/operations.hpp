// Declares NAME_operation for each operation, so that one can use another without its insides.
#pragma once

#include "dispatch/operation.hpp"

namespace weft::ops {

// The build writes operations.inc, with a line for each operation's folder.
#define WEFT_OPERATION(name) extern const dispatch::Operation name##_operation;
#include "operations.inc"
#undef WEFT_OPERATION

}  // namespace weft::ops
