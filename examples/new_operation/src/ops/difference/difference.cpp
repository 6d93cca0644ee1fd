#include <weft/ops/difference.hpp>

#include <fmt/core.h>

#include "dispatch/executor.hpp"
#include "kernels/difference.hpp"

namespace weft {
namespace ops {
namespace difference {
namespace {

void validate(const dispatch::Problem& problem) {
  const dispatch::Operand &x = problem.operands[0], &y = problem.operands[1];
  if (x.type != Scalar::f32 || y.type != Scalar::f32)
    throw InvalidArgument{"difference takes f32", "convert with evaluate"};
  if (y.layout.shape.rank() != 1 || x.layout.shape != Shape{y.layout.count() + 1}) {
    throw InvalidArgument{fmt::format("difference: 'x' is {} and 'y' is {}",
                                      to_string(x.layout.shape), to_string(y.layout.shape)),
                          "give it vectors of N and N - 1 elements"};
  }
}

dispatch::Plan plan_portable(const dispatch::Problem& problem, dispatch::Planner&) {
  const auto vector = [&](std::size_t operand) -> kernels::VectorParameters {
    return {.data = dispatch::OperandAt{operand},
            .offset = offset_of(problem, operand),
            .stride = problem.operands[operand].layout.strides[0]};
  };
  const std::size_t count = problem.operands[1].layout.count();
  return {{{.file = "ops/difference/portable.cl",
            .kernel = kernels::subtract_neighbours{.x = vector(0), .y = vector(1), .count = count},
            .geometry = AtLeast{count}}}};
}

constexpr std::array<std::string_view, 2> operand_names{"x", "y"};
constexpr dispatch::Variant portable_variant{"portable", dispatch::runs_anywhere, plan_portable};
constexpr std::array variants{&portable_variant};

}  // namespace
}  // namespace difference

extern constinit const dispatch::Operation difference_operation{
    .name = "difference",
    .operands = difference::operand_names,
    .inputs = 1,
    .variants = difference::variants,
    .validate = difference::validate};

}  // namespace ops

Event difference(Queue& queue, const View& x, const View& y) {
  const std::array views{&x, &y};
  return dispatch::execute(queue, {.operation = ops::difference_operation, .views = views});
}

}  // namespace weft
