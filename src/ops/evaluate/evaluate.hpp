#pragma once

#include "dispatch/operation.hpp"

namespace weft::ops::evaluate {

inline constexpr std::array<std::string_view, 4> forms{"row", "column", "transposed", "odd"};

dispatch::Reference reference(const dispatch::Case& test_case,
                              std::span<const dispatch::HostArray> operands);
std::vector<dispatch::Case> contract_cases();
/// Every function of expressions in one type, on unusual numbers and beside them.
std::vector<dispatch::Case> function_cases(Scalar type);
dispatch::Case bench_case(const dispatch::Benchmark& asked);

}  // namespace weft::ops::evaluate
