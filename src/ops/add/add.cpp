// `add` is an assignment of a fixed formula, which it need not make anew for each call.
#include <weft/ops/add.hpp>

#include <fmt/core.h>

#include "fusion/evaluate.hpp"
#include "fusion/kernel.hpp"

namespace weft {
namespace ops {
namespace add {
namespace {

constexpr std::array<std::string_view, 3> operand_names{"a", "b", "sum"};

template <fusion::Target target>
dispatch::Plan plan(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const Scalar type = problem.operands[0].type;
  const Expression sum = fusion::placeholder(0, type) + fusion::placeholder(1, type);
  const dispatch::CodeRef formula = fusion::lower(sum).value().formula;
  return fusion::plan_elementwise(fusion::Formula::of(formula), problem, {2}, target, planner);
}

constexpr dispatch::Variant cpu_variant{"cpu", dispatch::needs_cpu, plan<fusion::Target::cpu>};
constexpr dispatch::Variant portable_variant{"portable", dispatch::runs_anywhere,
                                             plan<fusion::Target::gpu>};
constexpr std::array variants{&cpu_variant, &portable_variant};

void validate(const dispatch::Problem& problem) {
  const dispatch::Operand& first = problem.operands[0];
  for (const dispatch::Operand& other : std::span{problem.operands}.subspan(1, 2)) {
    if (other.layout.shape != first.layout.shape) {
      throw InvalidArgument{
          fmt::format("add: the shapes {} and {} differ", to_string(first.layout.shape),
                      to_string(other.layout.shape)),
          "evaluate(queue, a + b, sum) broadcasts"};
    }
    if (other.type != first.type) {
      throw InvalidArgument{fmt::format("add: the types {} and {} differ", to_string(first.type),
                                        to_string(other.type)),
                            "evaluate(queue, a + b, sum) converts"};
    }
  }
}

}  // namespace
}  // namespace add

extern constinit const dispatch::Operation add_operation{.name = "add",
                                                         .operands = add::operand_names,
                                                         .inputs = 2,
                                                         .works_in_place = true,
                                                         .only_writes_outputs = true,
                                                         .variants = add::variants,
                                                         .validate = add::validate};

}  // namespace ops

Event add(Queue& queue, const View& a, const View& b, const View& sum, const AddOptions& options) {
  const std::array views{&a, &b, &sum};
  return dispatch::execute(
      queue, {.operation = ops::add_operation, .views = views, .variant = options.variant});
}

}  // namespace weft
