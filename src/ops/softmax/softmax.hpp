#pragma once

#include "ops/common/rows/normalization.hpp"

namespace weft::ops::softmax {

inline constexpr std::array<std::string_view, 2> operand_names{"x", "y"};

inline constexpr rows::Normalization rule{
    .name = "softmax", .file = "ops/softmax/softmax.cl", .operands = operand_names, .y_operand = 1};

}  // namespace weft::ops::softmax
