#pragma once

#include <array>
#include <numbers>
#include <optional>
#include <string_view>

#include "dispatch/operation.hpp"

namespace weft::ops::attention {

/// The operands, and the dimensions of each.
enum Role : std::uint8_t { query, key, value, mask, bias, key_lengths, query_lengths, output };
enum Axis : std::uint8_t { batch_axis, head_axis, row_axis, column_axis };
/// The columns of q, k, v and out. Those of the mask and the bias are the keys.
inline constexpr Axis head_dim_axis = column_axis;

inline constexpr std::array<std::string_view, 8> operand_names{
    "q", "k", "v", "mask", "bias", "key_lengths", "query_lengths", "out"};

inline constexpr std::size_t max_head_dim = 256;

struct Options {
  bool causal = false;
  std::optional<std::size_t> window{};

  auto fields() { return std::tie(causal, window); }
};

void validate(const dispatch::Problem& problem);

/// A valid problem in attention's own words. Variants may see no keys, and then k and v are null.
struct Sizes {
  explicit Sizes(const dispatch::Problem& problem);

  /// How many query heads use each key head.
  std::size_t gqa_group() const { return heads / key_heads; }
  /// Whether anything but causality limits the keys that a query sees.
  bool has_bounds() const { return window || has_lengths || has_addends; }

  /// Of q and out, and of k and v.
  Scalar type, key_type;
  std::size_t batches, heads, key_heads, queries, keys, head_dim;
  bool causal;
  std::optional<std::size_t> window;
  bool has_lengths;
  /// Whether there is a mask or a bias.
  bool has_addends;
};

/// A call's scalars: the scale, and the same for kernels that raise 2 rather than e to the scores.
inline constexpr dispatch::ScalarAt natural_scale{0};
inline constexpr dispatch::ScalarAt binary_scale{1};
inline dispatch::Scalars scalars_for(double scale) {
  return {scale, scale * std::numbers::log2e};
}

extern const dispatch::Variant hopper_variant;
extern const dispatch::Variant decode_variant;
extern const dispatch::Variant mma_variant;
extern const dispatch::Variant cpu_variant;
extern const dispatch::Variant portable_variant;
extern const dispatch::Variant naive_variant;

}  // namespace weft::ops::attention
