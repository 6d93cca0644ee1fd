#pragma once

#include <weft/ops/random.hpp>

#include "dispatch/operation.hpp"

namespace weft::ops::random {

enum Role : std::size_t { step_role, out_role };
/// `low` is in two's complement, and a `range` of 0 stands for all of the type's integers.
enum ScalarRole : std::size_t { seed_role, stream_role, first_block_role, low_role, range_role };

struct Options {
  Distribution distribution = Distribution::uniform;
  bool is_bounded = false;

  auto fields() { return std::tie(distribution, is_bounded); }
};

/// The numbers that one block of four words gives.
std::size_t draws_of(const dispatch::Problem& problem);

}  // namespace weft::ops::random
