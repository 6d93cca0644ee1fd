// What the cases of gather and the scatters share.
#pragma once

#include "ops/common/movement/indexing.hpp"
#include "verify/contract.hpp"

namespace weft::verify::movement {

using namespace ops::movement;

/// Packed operands, and random indices that are in range.
Case packed_case(const Indexing& indexing, const Shape& table_shape, Scalar type,
                 const Shape& indices_shape, Scalar index_type);

/// For a shape of NxKxW: N indices into K rows of W elements.
Case bench_case(const Indexing& indexing, const Benchmark& asked);

/// The indices are read, and each listed row is read and written once.
Cost moving_cost(const Indexing& indexing, const dispatch::Problem& problem);

}  // namespace weft::verify::movement
