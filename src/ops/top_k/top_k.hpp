#pragma once

#include "dispatch/operation.hpp"
#include "ops/common/ordering.hpp"

namespace weft::ops::top_k {

enum Role : std::size_t { x_role, values_role, indices_role };

/// Of a valid problem.
struct Sizes {
  explicit Sizes(const dispatch::Problem& problem);

  std::size_t axis, length, k, rows;
};

extern const dispatch::Variant nvidia_variant, cpu_variant, portable_variant;

}  // namespace weft::ops::top_k
