#pragma once

#include "ops/common/csr/csr.hpp"

namespace weft::ops::spmv {

/// After the matrix's offsets and indices.
enum OperandIndex : std::uint8_t { values_operand = 2, x_operand, y_operand };
enum ScalarIndex : std::uint8_t { alpha_scalar, beta_scalar };

extern const dispatch::Variant nvidia_variant;
extern const dispatch::Variant cpu_variant;
extern const dispatch::Variant portable_variant;

}  // namespace weft::ops::spmv
