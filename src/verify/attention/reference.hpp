#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "ops/attention/attention.hpp"
#include "verify/contract.hpp"

namespace weft::verify::attention {

using namespace ops::attention;

/// One sequence's own lengths.
struct Sequence {
  std::size_t queries, keys;
};

Sequence sequence_of(const Sizes& sizes, std::span<const HostArray> operands, std::size_t batch);

struct Range {
  std::size_t first = 0, end = 0;
};

/// The keys that the lengths, causality and the window leave to a query.
Range keys_in_bounds(const Sizes& sizes, const Sequence& sequence, std::size_t query_index);

std::string verify_outputs(const Case& test_case, std::span<const HostArray> before,
                           std::span<const HostArray> after);

}  // namespace weft::verify::attention
