#include "ops/reduce/reduce.hpp"

#include <bit>
#include <utility>

#include <fmt/core.h>
#include <weft/ops/reduce.hpp>

#include "fusion/evaluate.hpp"
#include "ops/common/operations.hpp"
#include "runtime/queue.hpp"

namespace weft {
namespace ops {
namespace reduce {
namespace {

constexpr auto operand_names = fusion::operand_names("result");

template <fusion::Target target>
dispatch::Plan plan_for(const dispatch::Problem& problem, dispatch::Planner& planner) {
  return plan(problem, target, planner);
}

constexpr dispatch::Variant cpu_variant{"cpu", fusion::needs_types_and_cpu,
                                        plan_for<fusion::Target::cpu>};
constexpr dispatch::Variant portable_variant{"portable", fusion::needs_types,
                                             plan_for<fusion::Target::gpu>};
constexpr std::array variants{&cpu_variant, &portable_variant};

std::string_view name_of(const Reduction& reduction) {
  if (!reduction.finds_index) return "reduce";
  return reduction.op.kind == OperatorCode::Kind::min ? "argmin" : "argmax";
}

void validate_shapes(const Reduction& reduction) {
  const Shape& from = reduction.shape;
  const Layout& result = reduction.result.layout;
  if (!reduction.axis) {
    if (result.count() == 1) return;
    throw InvalidArgument{
        fmt::format("{}: all of {} gives one number, but the result's shape is {}",
                    name_of(reduction), to_string(from), to_string(result.shape)),
        "name an axis, or give a result of one element"};
  }
  const std::size_t axis = *reduction.axis;
  if (axis >= from.rank()) {
    throw InvalidArgument{
        fmt::format("{}: the shape {} has no axis {}", name_of(reduction), to_string(from), axis),
        "axes count from 0, the slowest-varying first"};
  }
  const Shape kept = from.without(axis);
  if (result.shape == kept || result.shape == kept.with(axis, 1)) return;
  throw InvalidArgument{
      fmt::format("{}: axis {} of {} gives {}, but the result's shape is {}", name_of(reduction),
                  axis, to_string(from), to_string(kept), to_string(result.shape)),
      fmt::format("give it the shape {} or {}", to_string(kept), to_string(kept.with(axis, 1)))};
}

void validate_indices(const Reduction& reduction) {
  const Scalar type = reduction.result.type;
  const std::size_t length = reduction.length();
  if (length == 0 && reduction.result.layout.count() > 0) {
    throw InvalidArgument{fmt::format("{}: the shape {} leaves no element to choose",
                                      name_of(reduction), to_string(reduction.shape))};
  }
  const std::size_t bits = 8 * size_of(type) - (fusion::is_unsigned(type) ? 0 : 1);
  if (is_integer(type) && (length == 0 || std::cmp_less_equal(std::bit_width(length - 1), bits)))
    return;
  throw InvalidArgument{fmt::format("{}: a result of {} cannot hold the indices of {} elements",
                                    name_of(reduction), to_string(type), length),
                        "give it a wide enough integer type, such as i64"};
}

void validate(const dispatch::Problem& problem) {
  const Reduction reduction{problem};
  fusion::require_iota_axes(reduction.formula, reduction.shape);
  validate_shapes(reduction);
  if (reduction.finds_index) validate_indices(reduction);
}

}  // namespace

Reduction::Reduction(const dispatch::Problem& problem)
    : Options{problem.options.as<Options>()},
      formula{fusion::Formula::in(problem)},
      inputs{formula.inputs_in(problem)},
      op{OperatorCode::in(problem.code[1])},
      result{problem.operands[fusion::max_inputs]},
      shape{fusion::shape_of(problem)} {}

}  // namespace reduce

extern constinit const dispatch::Operation reduce_operation{.name = "reduce",
                                                            .operands = reduce::operand_names,
                                                            .inputs = fusion::max_inputs,
                                                            .only_writes_outputs = true,
                                                            .variants = reduce::variants,
                                                            .validate = reduce::validate};

namespace reduce {
namespace {

Event enqueue(Queue& queue, const Expression& x, const View& result, const Operator& op,
              const Options& options, std::string_view variant) {
  return fusion::evaluate(queue,
                          {.operation = reduce_operation,
                           .views = {},
                           .options = options,
                           .code = {dispatch::CodeRef{}, dispatch::CodeRef{op.state()}},
                           .variant = variant},
                          evaluate_operation, x, x.shape(), result);
}

std::size_t wait_for_index(std::string_view call, Queue& queue, const Expression& x,
                           const Operator& op) {
  queue.state()->captures.refuse(call);
  const auto result = queue.allocate<std::uint64_t>(1);
  std::uint64_t index = 0;
  queue.after({enqueue(queue, x, result, op, {.finds_index = true}, {})})
      .download(result, std::span{&index, 1});
  return index;
}

}  // namespace
}  // namespace reduce
}  // namespace ops

Event reduce(Queue& queue, const Expression& x, const View& result, const ReduceOptions& options) {
  return ops::reduce::enqueue(queue, x, result, options.op, {options.axis}, options.variant);
}

Event argmin(Queue& queue, const Expression& x, const View& result, const ArgOptions& options) {
  return ops::reduce::enqueue(queue, x, result, Operator::min(), {options.axis, true},
                              options.variant);
}

Event argmax(Queue& queue, const Expression& x, const View& result, const ArgOptions& options) {
  return ops::reduce::enqueue(queue, x, result, Operator::max(), {options.axis, true},
                              options.variant);
}

std::size_t argmin(Queue& queue, const Expression& x) {
  return ops::reduce::wait_for_index("argmin with no view for its result", queue, x,
                                     Operator::min());
}

std::size_t argmax(Queue& queue, const Expression& x) {
  return ops::reduce::wait_for_index("argmax with no view for its result", queue, x,
                                     Operator::max());
}

}  // namespace weft
