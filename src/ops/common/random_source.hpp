#pragma once

#include "dispatch/problem.hpp"

namespace weft::ops {

/// Throws InvalidArgument unless a RandomSource's step is left out, or is one 32-bit integer.
inline void validate_step(std::string_view operation, const dispatch::Operand& step) {
  if (!step.is_given()) return;
  if (is_integer(step.type) && size_of(step.type) == 4 && step.layout.count() == 1) return;
  throw InvalidArgument{std::string{operation} + ": 'step' is " + to_string(step.layout.shape) +
                        " of " + std::string{to_string(step.type)} +
                        ", but must be one i32 or u32"};
}

}  // namespace weft::ops
