#pragma once

#include "ops/histogram/histogram.hpp"
#include "verify/contract.hpp"

namespace weft::verify::histogram {

using namespace ops::histogram;

std::string verify_outputs(const Case& test_case, std::span<const HostArray> before,
                           std::span<const HostArray> after);

}  // namespace weft::verify::histogram
