#pragma once

#include <span>
#include <string>

#include "verify/contract.hpp"

namespace weft::verify::fft {

/// Compares whole transforms with the host's, in long double: all of a small batch, and the ends
/// and a sample of a large one. Says what is wrong, or nothing.
std::string verify_outputs(const Case& test_case, std::span<const HostArray> before,
                           std::span<const HostArray> after);

}  // namespace weft::verify::fft
