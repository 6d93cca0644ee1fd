#pragma once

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
};

Case make_case(const Recipe& recipe);

}  // namespace weft::verify::attention
