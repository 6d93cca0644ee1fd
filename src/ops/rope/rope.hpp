#pragma once

#include <bit>

#include <weft/ops/rope.hpp>

#include "dispatch/operation.hpp"

namespace weft::ops::rope {

enum Role : std::size_t { x_role, positions_role, frequencies_role, y_role };

struct Options {
  RopePairing pairing = RopePairing::halves;
  std::size_t rotary_dim = 0;
  /// A program has its angles in a table, so the base is part of the problem.
  std::int64_t base_bits = std::bit_cast<std::int64_t>(10000.0);

  double base() const { return std::bit_cast<double>(base_bits); }
  auto fields() { return std::tie(pairing, rotary_dim, base_bits); }
};

/// The pairs that turn in each head.
std::size_t pairs_of(const dispatch::Problem& problem);

}  // namespace weft::ops::rope
