#pragma once

#include <weft/source.hpp>

#include "fusion/formula.hpp"

namespace weft::fusion {

/// A formula in OpenCL C, on vectors of so many components, with its result cast for the type
/// `result`: the header "formula" that <weft/ops/common/fusion.cl> describes, and one for each
/// user's source.
std::vector<Header> headers_of(const Formula& formula, Scalar result, std::size_t vector_width);

/// The OpenCL C type in which so many bytes move at once. Compilers split vectors of small numbers
/// into several accesses.
std::string carrier_of(std::size_t bytes);

}  // namespace weft::fusion
