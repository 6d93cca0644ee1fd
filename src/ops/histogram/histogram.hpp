#pragma once

#include "dispatch/operation.hpp"

namespace weft::ops::histogram {

enum OperandIndex : std::size_t { values_operand, counts_operand };
/// The fields of Bins in bins.cl that a call's range decides.
enum ScalarIndex : std::size_t { lower_scalar, upper_scalar, scale_scalar, divisor_scalar };

/// Those scalars. With no `upper`, each bin is 1 wide. Throws InvalidArgument if values of this
/// type cannot be binned so.
dispatch::Scalars range_scalars(Scalar type, std::size_t bins, double lower,
                                std::optional<double> upper);

extern const dispatch::Variant cpu_variant;
extern const dispatch::Variant portable_variant;

}  // namespace weft::ops::histogram
