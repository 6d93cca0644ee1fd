#pragma once

#include "ops/common/rows/normalization.hpp"

namespace weft::ops::batch_norm {

/// A call has one of the two pairs of statistics.
inline constexpr std::array<std::string_view, 8> operand_names{
    "x", "weight", "bias", "mean", "variance", "y", "mean", "variance"};

inline constexpr std::size_t given_mean = 3, y_operand = 5, found_mean = 6;

inline constexpr rows::Normalization rule{.name = "batch_norm",
                                          .file = "ops/batch_norm/batch_norm.cl",
                                          .operands = operand_names,
                                          .y_operand = y_operand,
                                          .by_channel = true};

inline bool finds_statistics(const dispatch::Problem& problem) {
  return problem.operands[found_mean].is_given();
}

}  // namespace weft::ops::batch_norm
