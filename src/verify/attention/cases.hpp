// How a case of attention is made.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ops/attention/attention.hpp"
#include "verify/contract.hpp"

namespace weft::verify::attention {

using namespace ops::attention;

enum class Storage : std::uint8_t {
  packed,
  /// As a third of a BxNx3xHxD array each.
  interleaved,
  /// With odd strides and offsets.
  misaligned,
  /// With neighbouring rows next to each other.
  transposed,
};

enum class MaskPattern : std::uint8_t {
  /// Blocks of queries and keys that are shown, hidden, or random.
  blocks,
  /// What `causal` shows.
  triangle,
};

/// What a case to check or time is made from.
struct Recipe {
  Scalar type = Scalar::f32;
  /// Of q.
  Shape shape{};
  std::size_t keys = 0;
  /// How many query heads use each key head.
  std::size_t gqa_group = 1;
  bool causal = false;
  Storage storage = Storage::packed;
  /// The scores' standard deviation. At the default scale it would be a third, and the weights so
  /// even that a few keys more or less would not show.
  double spread = 2.5;
  /// Of k and v, if it is not q's.
  std::optional<Scalar> key_type{};
  std::optional<std::size_t> window{};
  /// None, one, or one for each sequence. NaN lies beyond them, and before all windows.
  std::vector<std::int64_t> key_lengths{}, query_lengths{};
  Scalar length_type = Scalar::i32;
  std::optional<Shape> mask{};
  MaskPattern mask_pattern = MaskPattern::blocks;
  /// Some of its entries are -inf.
  std::optional<Shape> bias{};
  Scalar bias_type = Scalar::f32;
};

Case make_case(const Recipe& recipe);

}  // namespace weft::verify::attention
