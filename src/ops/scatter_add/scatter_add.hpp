#pragma once

#include "dispatch/movement/indexing.hpp"

namespace weft::ops::scatter_add {

using dispatch::movement::Indexing;

inline constexpr Indexing indexing{
    .name = "scatter_add", .operands = {"updates", "indices", "target"}, .table = 2};

/// A variant's one launch, which skips the indices that are out of range.
using Scatter = dispatch::Step (*)(const dispatch::Problem&, dispatch::Planner&);

/// The check of the indices and the scatter. Rows of f32 that get very many updates sum them in
/// f64.
dispatch::Plan plan_with(Scatter scatter, const dispatch::Problem& problem,
                         dispatch::Planner& planner);

bool has_wide_atomics(const DeviceInfo& device);

extern const dispatch::Variant nvidia_variant, cpu_variant, portable_variant;

std::string judge(const dispatch::Case& test_case, std::span<const dispatch::HostArray> before,
                  std::span<const dispatch::HostArray> after);
std::vector<dispatch::Case> contract_cases();
dispatch::Case bench_case(const dispatch::Benchmark& asked);

}  // namespace weft::ops::scatter_add
