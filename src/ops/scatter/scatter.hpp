#pragma once

#include "ops/common/movement/indexing.hpp"

namespace weft::ops::scatter {

using movement::Indexing;

/// The indices count along the target's first dimension. A call permutes its views to make it so.
inline constexpr Indexing indexing{
    .name = "scatter", .operands = {"updates", "indices", "target"}, .table = 2};

}  // namespace weft::ops::scatter
