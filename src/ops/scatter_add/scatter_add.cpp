#include "ops/scatter_add/scatter_add.hpp"

#include <fmt/core.h>
#include <weft/ops/scatter_add.hpp>

#include "dispatch/executor.hpp"

namespace weft {
namespace ops {
namespace scatter_add {
namespace {

constexpr std::array variants{&nvidia_variant, &cpu_variant, &portable_variant};

void validate(const dispatch::Problem& problem) {
  indexing.validate(problem);
  const dispatch::Operand& updates = problem.operands[indexing.list()];
  if (size_of(updates.type) < 4) {
    throw InvalidArgument{
        fmt::format("scatter_add takes f32, f64 and integers of 32 or 64 bits, not {}",
                    to_string(updates.type))};
  }
}

}  // namespace
}  // namespace scatter_add

extern constinit const dispatch::Operation scatter_add_operation{
    .name = scatter_add::indexing.name,
    .operands = scatter_add::indexing.operands,
    .inputs = 2,
    .variants = scatter_add::variants,
    .validate = scatter_add::validate};

}  // namespace ops

Event scatter_add(Queue& queue, const View& updates, const View& indices, const View& target,
                  const ScatterAddOptions& options) {
  const std::array views{&updates, &indices, &target};
  return dispatch::execute(
      queue, {.operation = ops::scatter_add_operation,
              .views = views,
              .options = ops::movement::Indexing::Options{.skips_check = !options.check_indices},
              .variant = options.variant});
}

}  // namespace weft
