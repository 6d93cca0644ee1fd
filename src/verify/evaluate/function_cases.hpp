#pragma once

#include "verify/contract.hpp"

namespace weft::verify::evaluate {

/// Every function of expressions in one type, on unusual numbers and beside them.
std::vector<Case> function_cases(Scalar type);

}  // namespace weft::verify::evaluate
