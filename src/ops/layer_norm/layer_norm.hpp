#pragma once

#include "ops/common/rows/normalization.hpp"

namespace weft::ops::layer_norm {

inline constexpr std::array<std::string_view, 4> operand_names{"x", "weight", "bias", "y"};

inline constexpr rows::Normalization rule{.name = "layer_norm",
                                          .file = "ops/layer_norm/layer_norm.cl",
                                          .operands = operand_names,
                                          .y_operand = 3};

}  // namespace weft::ops::layer_norm
