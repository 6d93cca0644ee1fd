// A producer's formula takes the place of its result in the consumer's.
#include <algorithm>

#include "fusion/evaluate.hpp"
#include "fusion/kernel.hpp"
#include "graph/passes/elementwise.hpp"
#include "graph/passes/pass.hpp"
#include "ops/common/operations.hpp"

namespace weft::graph {
namespace {

/// Repeating so few elements' work costs less than a launch.
constexpr std::size_t max_repeated_elements = 1 << 16;

/// Empty if it calls none of the user's functions.
std::vector<std::string> function_sources(const Elementwise& elementwise) {
  std::vector<std::string> digests;
  for (const fusion::Instruction& instruction : elementwise.code().instructions) {
    if (instruction.callee.function) digests.push_back(instruction.callee.function->digest);
  }
  std::ranges::sort(digests);
  digests.erase(std::unique(digests.begin(), digests.end()), digests.end());
  return digests;
}

/// The producer's values at the elements of `view`, for a consumer that goes through `space`.
Expression values_at(const Elementwise& producer, const Region& view, const Shape& space,
                     Leaves& leaves) {
  const Region& result = producer.output;
  require(view.type() == result.type(), "the result is read as another type");
  require(
      producer.code().iota_axes.empty() || (space == result.shape() && is_in_place(view, result)),
      "an iota would count along other axes");
  std::vector<Layout> layouts;
  layouts.reserve(producer.inputs.size());
  for (const Region& input : producer.inputs) layouts.push_back(input.layout());
  const auto followed = reindex(result.layout(), view.layout(), std::move(layouts));
  if (!followed) throw InvalidArgument{"the result is read in a way that its inputs cannot follow"};
  auto layout = followed->begin();
  return stored_as(
      producer.expression([&](const Region& input) { return leaves.of(input.with(*layout++)); }),
      result.type());
}

SuiteCall merge_chain(const Link& link) {
  link.require_spent();
  const bool reduces = link.consumer.is("reduce");
  require(reduces || is_arithmetic(link.producer) || is_arithmetic(link.consumer),
          "a formula might not keep the very bits that are copied");
  for (const Command* command : {&link.producer, &link.consumer}) {
    const auto* copy = std::get_if<Copy>(&command->work);
    require(copy == nullptr || copy->suits_kernels,
            "the access or alignment of a copy's buffer does not suit a kernel");
  }
  const Elementwise producer = as_elementwise(link.producer);
  const Elementwise consumer = as_elementwise(link.consumer);
  const auto first = function_sources(producer), second = function_sources(consumer);
  require(first.empty() || second.empty() || first == second,
          "the sources of their Functions might clash");
  const Shape space =
      reduces ? fusion::shape_of(link.consumer.call()->key.problem) : consumer.output.shape();

  Leaves leaves;
  std::size_t evaluations = 0;
  const Expression expression = consumer.expression([&](const Region& input) {
    if (!may_overlap(input, link.result)) return leaves.of(input);
    evaluations += Layout::packed(space).count();
    return values_at(producer, input, space, leaves);
  });
  require(evaluations <= std::max(link.result.layout().count(), max_repeated_elements),
          "each of its elements would be computed several times");
  const Elementwise whole = leaves.lower(expression, consumer.output,
                                         fusion::inputs_of_a_kernel(link.queue.device().info()));

  const dispatch::PlanKey plain{&ops::evaluate_operation, nullptr, link.queue.device().native()};
  SuiteCall call{reduces || link.consumer.is("evaluate") ? link.consumer.call()->key : plain,
                 whole.numbers};
  call.key.problem.code[0] = whole.formula;
  for (std::size_t i = 0; i < fusion::max_inputs; ++i)
    call.set(i, {i < whole.inputs.size() ? whole.inputs[i] : Region{}, Use::read, !reduces});
  call.set(fusion::max_inputs, {whole.output, Use::overwrite, true});
  require(!reduces || fusion::shape_of(call.key.problem) == space,
          "no array would be left to give the reduction its shape");
  return call;
}

}  // namespace

constinit const Fusion elementwise_chains{
    .may_produce = is_elementwise,
    .may_consume =
        [](const Command& command) { return is_elementwise(command) || command.is("reduce"); },
    .merge = merge_chain};

}  // namespace weft::graph
