#include <fmt/core.h>
#include <weft/ops/quantize.hpp>

#include "dispatch/executor.hpp"
#include "kernels/quantize.hpp"
#include "ops/common/quantized/expansion.hpp"

namespace weft {
namespace ops {
namespace quantize {
namespace {

using namespace quantized;

constexpr std::array<std::string_view, 2> operand_names{"from", "to"};

template <bool is_for_cpu>
dispatch::Plan plan(const dispatch::Problem& problem, dispatch::Planner& planner) {
  constexpr const char* file = "ops/quantize/quantize.cl";
  const Quantization format = problem.options.as<Options>().format;
  const dispatch::Operand &from = problem.operands[0], &to = problem.operands[1];
  const std::size_t rank = from.layout.shape.rank();
  const movement::Walk walk =
      movement::walk_of({from.type, blocks_of_numbers(from.layout, format)},
                        {to.type, blocks_of_weights(to.layout, format)}, rank);
  const kernels::RoundingParameters rounding{.walk = walk_parameters(walk),
                                             .from = dispatch::OperandAt{0},
                                             .from_offset = walk.from_offset(0),
                                             .stride = from.layout.strides[rank - 1],
                                             .to = dispatch::OperandAt{1},
                                             .to_offset = walk.to_offset(1)};
  dispatch::Step step;
  if constexpr (is_for_cpu) {
    const auto shares = block_shares(file, walk, format);
    step = shares.first;
    step.kernel = kernels::quantize_blocks{.rounding = rounding, .share = shares.second};
  } else {
    step = item_step(file, walk, walk.count(), planner);
    step.kernel = kernels::quantize_block{.rounding = rounding, .blocks = walk.count()};
  }
  step.defines.insert(step.defines.end(),
                      {format_define(format), dispatch::type_define("TYPE", from.type)});
  return {{std::move(step)}};
}

void validate(const dispatch::Problem& problem) {
  const Quantization format = problem.options.as<Options>().format;
  if (format != Quantization::q8_0 && format != Quantization::q4_0) {
    throw InvalidArgument{fmt::format("quantize makes q8_0 or q4_0, not {}", to_string(format)),
                          "the other formats are read as a GGUF file holds them"};
  }
  validate_conversion({"quantize", "to", problem.operands[1]},
                      {"quantize", "from", problem.operands[0]}, format);
}

constexpr dispatch::Variant cpu_variant{"cpu", dispatch::needs_cpu, plan<true>};
constexpr dispatch::Variant portable_variant{"portable", dispatch::runs_anywhere, plan<false>};
constexpr std::array variants{&cpu_variant, &portable_variant};

}  // namespace
}  // namespace quantize

extern constinit const dispatch::Operation quantize_operation{.name = "quantize",
                                                              .operands = quantize::operand_names,
                                                              .inputs = 1,
                                                              .only_writes_outputs = true,
                                                              .variants = quantize::variants,
                                                              .validate = quantize::validate};

}  // namespace ops

Event quantize(Queue& queue, const View& from, const QuantizedView& to,
               const QuantizeOptions& options) {
  const auto [bytes, numbers] = ops::quantized::along_rows(to, from);
  const std::array views{&numbers, &bytes};
  return dispatch::execute(queue, {.operation = ops::quantize_operation,
                                   .views = views,
                                   .options = ops::quantized::Options{to.format()},
                                   .variant = options.variant});
}

}  // namespace weft
