#pragma once

#include "ops/sort/sort.hpp"
#include "verify/contract.hpp"

namespace weft::verify::sort {

using namespace ops::sort;

std::string verify_outputs(const Case& test_case, std::span<const HostArray> before,
                           std::span<const HostArray> after);

}  // namespace weft::verify::sort
