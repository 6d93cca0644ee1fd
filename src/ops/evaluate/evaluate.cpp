#include <weft/ops/evaluate.hpp>

#include <fmt/core.h>

#include "fusion/evaluate.hpp"
#include "fusion/kernel.hpp"

namespace weft {
namespace ops {
namespace evaluate {
namespace {

constexpr auto operand_names = fusion::operand_names("y");

template <fusion::Target target>
dispatch::Plan plan(const dispatch::Problem& problem, dispatch::Planner& planner) {
  return fusion::plan_elementwise(fusion::Formula::in(problem), problem, {fusion::max_inputs},
                                  target, planner);
}

constexpr dispatch::Variant cpu_variant{"cpu", fusion::needs_types_and_cpu,
                                        plan<fusion::Target::cpu>};
constexpr dispatch::Variant portable_variant{"portable", fusion::needs_types,
                                             plan<fusion::Target::gpu>};
constexpr std::array variants{&cpu_variant, &portable_variant};

void validate(const dispatch::Problem& problem) {
  const Shape from = fusion::shape_of(problem);
  const Shape& to = problem.operands[fusion::max_inputs].layout.shape;
  fusion::require_iota_axes(fusion::Formula::in(problem), to);
  for (std::size_t back = 1; back <= from.rank(); ++back) {
    const std::size_t size = from[from.rank() - back];
    if (size == 1 || (back <= to.rank() && size == to[to.rank() - back])) continue;
    throw InvalidArgument{fmt::format("evaluate: cannot broadcast an expression of {} to y, of {}",
                                      to_string(from), to_string(to)),
                          "from the last dimension on, each of its sizes must be y's or 1"};
  }
}

}  // namespace
}  // namespace evaluate

extern constinit const dispatch::Operation evaluate_operation{.name = "evaluate",
                                                              .operands = evaluate::operand_names,
                                                              .inputs = fusion::max_inputs,
                                                              .works_in_place = true,
                                                              .only_writes_outputs = true,
                                                              .variants = evaluate::variants,
                                                              .validate = evaluate::validate};

}  // namespace ops

Event evaluate(Queue& queue, const Expression& expression, const View& y,
               const EvaluateOptions& options) {
  const bool is_number = std::holds_alternative<detail::Constant>(expression.state());
  return fusion::evaluate(
      queue, {.operation = ops::evaluate_operation, .views = {}, .variant = options.variant},
      ops::evaluate_operation, is_number ? cast(expression, y.type()) : expression, y.shape(), y);
}

}  // namespace weft
