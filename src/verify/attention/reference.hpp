#pragma once

#include "ops/attention/attention.hpp"
#include "verify/contract.hpp"

namespace weft::verify::attention {

using namespace ops::attention;

std::string verify_outputs(const Case& test_case, std::span<const HostArray> before,
                           std::span<const HostArray> after);

}  // namespace weft::verify::attention
