#pragma once

#include "ops/common/rows/normalization.hpp"

namespace weft::ops::rms_norm {

inline constexpr std::array<std::string_view, 4> operand_names{"x", "weight", "bias", "y"};

inline constexpr rows::Normalization rule{.name = "rms_norm",
                                          .file = "ops/rms_norm/rms_norm.cl",
                                          .operands = operand_names,
                                          .y_operand = 3};

}  // namespace weft::ops::rms_norm
