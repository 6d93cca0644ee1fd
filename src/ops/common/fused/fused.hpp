// Neighbouring calls that a graph has fused into another.
//
// The problem stays the plain call's, so it gets the same variant and tuned values. What is fused
// comes on top: a description as `Problem::fused_code`, and operands after the operation's own. An
// operand that the fusion does away with keeps its layout but has no memory. A plan that still
// refers to it has not taken the fusion, and the graph then leaves the calls apart.
#pragma once

#include <optional>
#include <vector>

#include <weft/ops/rope.hpp>

#include "dispatch/problem.hpp"

namespace weft::ops::fused {

/// The further operands' places. A call has an Epilogue or a Rotary, but not both.
enum Place : std::size_t {
  positions_place = 4,
  frequencies_place,
  slots_place,
  cache_place,
  /// An Epilogue's arrays follow each other from here, in the result's shape.
  first_array_place = 5,
  /// What a Norm or a Rotary reads.
  source_place = 8,
  gain_place,
  shift_place,
  /// What is written in place of the operation's own output.
  result_place,
};
inline constexpr std::size_t max_arrays = 5;

enum ScalarPlace : std::size_t { epsilon_place = 2, first_number_place };

/// A product's `a` is `rms_norm` or `layer_norm` of the source.
struct Norm {
  bool subtracts_mean = false;
};

/// A formula of each sum, which gives the result.
struct Epilogue {
  /// What an input of the formula is.
  enum class Input : char { sum = 's', partner = 'p', array = 'a', old_result = 'r' };

  dispatch::CodeRef formula;
  std::vector<Input> inputs;
  /// If this is not 0, half of a product's columns have a partner so far to their right, and each
  /// such pair gives one result: a gated activation.
  std::size_t pair_distance = 0;
};

/// Heads from `first` to before `end`.
struct HeadRange {
  std::size_t first = 0, end = 0;
};

/// `rope` on some heads of the result, which is tokens x heads x head_dim, and then `scatter` of
/// some into the cache, which is slots x heads x head_dim. Each token has a position and a slot.
struct Rotary {
  HeadRange rotated{}, appended{};
  RopePairing pairing = RopePairing::interleaved;
  /// Those that turn in a head.
  std::size_t pairs = 0;
  double base = 1;
};

struct Parts {
  std::optional<Norm> norm{};
  std::optional<Epilogue> epilogue{};
  std::optional<Rotary> rotary{};
};

/// No parts for a plain call.
const Parts& parts_of(const dispatch::Problem& problem);
void set_parts(dispatch::Problem& problem, Parts parts);

}  // namespace weft::ops::fused
