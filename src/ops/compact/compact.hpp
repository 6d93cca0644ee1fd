#pragma once

#include "dispatch/operation.hpp"

namespace weft::ops::compact {

enum OperandIndex : std::uint8_t { values_operand, flags_operand, kept_operand, count_operand };

extern const dispatch::Variant cpu_variant;
extern const dispatch::Variant portable_variant;

}  // namespace weft::ops::compact
