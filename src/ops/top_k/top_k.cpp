#include "ops/top_k/top_k.hpp"

#include <fmt/core.h>
#include <weft/ops/top_k.hpp>

#include "dispatch/executor.hpp"

namespace weft {
namespace ops {
namespace top_k {
namespace {

constexpr std::size_t max_length = (std::size_t{1} << 31) - 1;

const Shape& output_shape(const dispatch::Problem& problem) {
  return problem.operands[problem.operands[values_role].is_given() ? values_role : indices_role]
      .layout.shape;
}

void validate(const dispatch::Problem& problem) {
  const auto options = problem.options.as<TopKProblem>();
  const std::string_view name = options.is_sort ? "sort" : "top_k";
  const dispatch::Operand &x = problem.operands[x_role], &values = problem.operands[values_role];
  const dispatch::Operand& indices = problem.operands[indices_role];
  const Shape& shape = x.layout.shape;
  const std::size_t axis = options.axis.value_or(std::max<std::size_t>(shape.rank(), 1) - 1);
  if (axis >= shape.rank())
    throw InvalidArgument{
        fmt::format("{}: a view of {} has no axis {}", name, to_string(shape), axis)};
  if (shape[axis] > max_length) {
    throw InvalidArgument{fmt::format("{} takes up to {} elements along an axis, not {}", name,
                                      max_length, shape[axis])};
  }
  if (values.is_given() && values.type != x.type) {
    throw InvalidArgument{fmt::format("{}: the input is {}, but the output {}", name,
                                      to_string(x.type), to_string(values.type))};
  }
  if (indices.is_given() && (!is_integer(indices.type) || size_of(indices.type) < 4)) {
    throw InvalidArgument{fmt::format("{} gives indices of i32, u32, i64 or u64, not {}", name,
                                      to_string(indices.type))};
  }
  const Shape& first = output_shape(problem);
  Shape wanted = shape;
  if (!options.is_sort && first.rank() == shape.rank())
    wanted[axis] = std::min(first[axis], shape[axis]);
  for (const dispatch::Operand* output : {&values, &indices}) {
    if (!output->is_given() || output->layout.shape == wanted) continue;
    throw InvalidArgument{
        fmt::format("{}: for an input of {}, an output cannot be {}", name, to_string(shape),
                    to_string(output->layout.shape)),
        options.is_sort ? "give it the same shape"
                        : fmt::format("give both the input's shape, with up to {} along axis {}",
                                      shape[axis], axis)};
  }
}

constexpr std::array<std::string_view, 3> operand_names{"x", "values", "indices"};
constexpr std::array variants{&nvidia_variant, &cpu_variant, &portable_variant};

}  // namespace

Sizes::Sizes(const dispatch::Problem& problem) {
  const Shape& shape = problem.operands[x_role].layout.shape;
  axis = problem.options.as<TopKProblem>().axis.value_or(shape.rank() - 1);
  length = shape[axis];
  k = output_shape(problem)[axis];
  rows = Layout{shape.without(axis)}.count();
}

}  // namespace top_k

extern constinit const dispatch::Operation top_k_operation{.name = "top_k",
                                                           .operands = top_k::operand_names,
                                                           .inputs = 1,
                                                           .works_in_place = true,
                                                           .only_writes_outputs = true,
                                                           .variants = top_k::variants,
                                                           .validate = top_k::validate};

}  // namespace ops

Event top_k(Queue& queue, const View& x, const View& values, const View& indices,
            const TopKOptions& options) {
  const std::array views{&x, &values, &indices};
  return dispatch::execute(queue, {.operation = ops::top_k_operation,
                                   .views = views,
                                   .options = ops::TopKProblem{options.axis, options.largest},
                                   .variant = options.variant});
}

}  // namespace weft
