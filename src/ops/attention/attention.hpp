#pragma once

#include <numbers>

#include "dispatch/operation.hpp"

namespace weft::ops::attention {

/// The operands, and the dimensions of each.
enum Role : std::uint8_t { query, key, value, output };
enum Axis : std::uint8_t { batch_axis, head_axis, row_axis, head_dim_axis };

inline constexpr std::size_t max_head_dim = 256;

struct Options {
  bool causal = false;

  auto fields() { return std::tie(causal); }
};

/// A valid problem in attention's own words. Variants may see no keys, and then k and v are null.
struct Sizes {
  explicit Sizes(const dispatch::Problem& problem);

  /// How many query heads use each key head.
  std::size_t gqa_group() const { return heads / key_heads; }
  /// Query i sees the first i + causal_offset() keys, so far as there are that many.
  std::int64_t causal_offset() const;
  std::size_t keys_seen_by(std::size_t query_index) const;

  Scalar type;
  std::size_t batches, heads, key_heads, queries, keys, head_dim;
  bool causal;
};

/// A call's scalars: the scale, and the same for kernels that raise 2 rather than e to the scores.
inline constexpr dispatch::ScalarAt natural_scale{0};
inline constexpr dispatch::ScalarAt binary_scale{1};
inline dispatch::Scalars scalars_for(double scale) {
  return {scale, scale * std::numbers::log2e};
}

extern const dispatch::Variant hopper_variant;
extern const dispatch::Variant mma_variant;
extern const dispatch::Variant cpu_variant;
extern const dispatch::Variant portable_variant;
extern const dispatch::Variant naive_variant;

}  // namespace weft::ops::attention
