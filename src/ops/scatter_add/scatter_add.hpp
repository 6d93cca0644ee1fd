#pragma once

#include "ops/common/movement/indexing.hpp"

namespace weft::ops::scatter_add {

using movement::Indexing;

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

}  // namespace weft::ops::scatter_add
