#pragma once

#include "ops/common/movement/indexing.hpp"

namespace weft::ops::gather {

using movement::Indexing;

inline constexpr Indexing indexing{
    .name = "gather", .operands = {"table", "indices", "out"}, .table = 0};

}  // namespace weft::ops::gather
