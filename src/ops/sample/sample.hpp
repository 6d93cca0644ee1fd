#pragma once

#include "dispatch/operation.hpp"

namespace weft::ops::sample {

enum Role : std::size_t { logits_role, step_role, tokens_role };
/// The sharpness is one over the temperature.
enum ScalarRole : std::size_t { sharpness_role, top_p_role, seed_role, stream_role };

struct Options {
  std::size_t top_k = 0;
  /// With no top-k and a top-p of 1, no order is needed.
  bool draws_from_all = false;

  auto fields() { return std::tie(top_k, draws_from_all); }
};

/// The tokens that can be drawn from a row.
std::size_t candidates_of(const dispatch::Problem& problem);

}  // namespace weft::ops::sample
