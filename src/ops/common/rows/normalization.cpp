#include "ops/common/rows/normalization.hpp"

#include <limits>

#include <fmt/core.h>

namespace weft::ops::rows {

void Normalization::validate(const dispatch::Problem& problem) const {
  const Scalar type = problem.operands[x_operand].type;
  const Layout& layout = problem.operands[x_operand].layout;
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
  if (y.layout.shape != layout.shape) {
    throw InvalidArgument{fmt::format("{}: 'y' has the shape {}, and must have that of 'x', {}",
                                      name, to_string(y.layout.shape), to_string(layout.shape))};
  }
  const auto require_type_beside_x = [&](std::size_t operand) {
    const Scalar own = problem.operands[operand].type;
    if (is_floating(own) && (own == Scalar::f64) == (type == Scalar::f64)) return;
    throw InvalidArgument{fmt::format("{}: '{}' is {}, but 'x' is {}", name, operands[operand],
                                      to_string(own), to_string(type)),
                          "f16, bf16 and f32 go together, and f64 only with f64"};
  };
  require_type_beside_x(y_operand);

  std::optional<std::size_t> first_vector;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const dispatch::Operand& vector = problem.operands[i];
    if (i == x_operand || i == y_operand || !vector.is_given()) continue;
    if (vector.layout.shape != Shape{vector_length(layout.shape)}) {
      throw InvalidArgument{fmt::format(
          "{}: '{}' has the shape {}, and must have an entry for each of the {} {} of 'x' ({})",
          name, operands[i], to_string(vector.layout.shape), vector_length(layout.shape),
          by_channel ? "channels" : "columns", to_string(layout.shape))};
    }
    require_type_beside_x(i);
    if (!first_vector) first_vector = i;
    if (const Scalar first = problem.operands[*first_vector].type; vector.type != first) {
      throw InvalidArgument{
          fmt::format("{}: '{}' is {}, but '{}' is {}", name, operands[i], to_string(vector.type),
                      operands[*first_vector], to_string(first)),
          "give the vectors one type"};
    }
  }
}

dispatch::Plan plan_rows(const dispatch::Problem&, const Steps& steps) {
  dispatch::Plan plan;
  steps.normalize(plan);
  return plan;
}

double checked_epsilon(const Normalization& operation, double epsilon) {
  if (epsilon >= 0 && epsilon <= std::numeric_limits<float>::max()) return epsilon;
  throw InvalidArgument{fmt::format("{}: epsilon cannot be {}", operation.name, epsilon),
                        "it is a small number, such as 1e-5"};
}

}  // namespace weft::ops::rows
