// What the operations that order keys share. The kernels' side is <weft/ops/common/key_codes.cl>.
#pragma once

#include <optional>

#include "base/scalar.hpp"
#include "dispatch/plan.hpp"

namespace weft::ops {

/// The flags that `coding_of` takes.
inline unsigned key_order(Scalar type, bool descending) {
  constexpr unsigned signed_keys = 1, floating_keys = 2, descending_keys = 4;
  return (is_signed_integer(type) ? signed_keys : 0) | (is_floating(type) ? floating_keys : 0) |
         (descending ? descending_keys : 0);
}

/// Those of `top_k_operation`, which also sorts along an axis and serves sampling. Its operands are
/// x, and the values and the indices, of which one may be left out.
struct TopKProblem {
  std::optional<std::size_t> axis{};
  bool descending = false;
  /// Whether the outputs must be as long as x.
  bool is_sort = false;

  auto fields() { return std::tie(axis, descending, is_sort); }
};

}  // namespace weft::ops
