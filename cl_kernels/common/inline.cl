#pragma once

// For a function whose arrays or structs must stay in registers, which they do only if every index
// is a constant after inlining and unrolling, or that is specialised by a constant argument.
#define WEFT_INLINE static inline __attribute__((always_inline))
