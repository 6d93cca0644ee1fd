#pragma once

#include "ops/gemm/gemm.hpp"
#include "verify/contract.hpp"

namespace weft::verify::gemm {

using namespace ops::gemm;

Reference reference(const Case& test_case, std::span<const HostArray> operands);

}  // namespace weft::verify::gemm
