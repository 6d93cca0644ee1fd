#include "ops/common/rows/normalization.hpp"

#include <limits>

#include <fmt/core.h>

namespace weft::ops::rows {

void Normalization::validate(const dispatch::Problem& problem) const {
  const auto& [type, layout] = problem.operands[x_operand];
  const dispatch::Operand& y = problem.operands[y_operand];
  if (!is_floating(type)) {
    throw InvalidArgument{
        fmt::format("{} takes f16, bf16, f32 and f64, but 'x' is {}", name, to_string(type))};
  }
  if (layout.shape.rank() < (by_channel ? 2 : 1)) {
    throw InvalidArgument{fmt::format(
        "{}: 'x' has the shape {}, and needs {}", name, to_string(layout.shape),
        by_channel ? "a batch and channels, as NxC or NxCxHxW" : "a dimension to work along")};
  }
  if (y.type != type || y.layout.shape != layout.shape) {
    throw InvalidArgument{fmt::format(
        "{}: 'y' is {} of {}, and must be like 'x', which is {} of {}", name,
        to_string(y.layout.shape), to_string(y.type), to_string(layout.shape), to_string(type))};
  }

  std::optional<Scalar> vector_type;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const dispatch::Operand& vector = problem.operands[i];
    if (i == x_operand || i == y_operand || !vector.is_given()) continue;
    if (vector.layout.shape != Shape{vector_length(layout.shape)}) {
      throw InvalidArgument{fmt::format(
          "{}: '{}' has the shape {}, and must have an entry for each of the {} {} of 'x' ({})",
          name, operands[i], to_string(vector.layout.shape), vector_length(layout.shape),
          by_channel ? "channels" : "columns", to_string(layout.shape))};
    }
    if (!vector_type)
      vector_type = size_of(type) == 2 && vector.type == Scalar::f32 ? Scalar::f32 : type;
    if (vector.type != *vector_type) {
      throw InvalidArgument{
          fmt::format("{}: '{}' is {}, and must be {}", name, operands[i], to_string(vector.type),
                      to_string(*vector_type)),
          "the vectors all have the type of 'x', or are all f32 beside f16 or bf16"};
    }
  }
}

double checked_epsilon(const Normalization& operation, double epsilon) {
  if (epsilon >= 0 && epsilon <= std::numeric_limits<float>::max()) return epsilon;
  throw InvalidArgument{fmt::format("{}: epsilon cannot be {}", operation.name, epsilon),
                        "it is a small number, such as 1e-5"};
}

}  // namespace weft::ops::rows
