#include <weft/ops/quantize.hpp>

#include "dispatch/executor.hpp"
#include "ops/common/quantized/expansion.hpp"

namespace weft {
namespace ops {
namespace dequantize {
namespace {

using namespace quantized;

constexpr std::array<std::string_view, 2> operand_names{"from", "to"};

template <bool is_for_cpu>
dispatch::Plan plan(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const Quantization format = problem.options.as<Options>().format;
  const dispatch::Operand &from = problem.operands[0], &to = problem.operands[1];
  const movement::Walk walk =
      movement::walk_of({from.type, blocks_of_weights(from.layout, format)},
                        {to.type, blocks_of_numbers(to.layout, format)}, to.layout.shape.rank());
  const Expansion expansion{format,
                            to,
                            walk,
                            {.from = dispatch::OperandAt{0},
                             .from_offset = walk.from_offset(0),
                             .indices = nullptr,
                             .indices_offset = 0,
                             .to = dispatch::OperandAt{1},
                             .to_offset = walk.to_offset(1),
                             .index_stride = 0,
                             .table_rows = 0},
                            is_for_cpu};
  dispatch::Step step = expansion.step(planner);
  step.defines.emplace_back("INDEX", "int");
  step.kernel = expansion.kernel(nullptr);
  return {{std::move(step)}};
}

void validate(const dispatch::Problem& problem) {
  validate_conversion({"dequantize", "from", problem.operands[0]},
                      {"dequantize", "to", problem.operands[1]},
                      problem.options.as<Options>().format);
}

constexpr dispatch::Variant cpu_variant{"cpu", dispatch::needs_cpu, plan<true>};
constexpr dispatch::Variant portable_variant{"portable", dispatch::runs_anywhere, plan<false>};
constexpr std::array variants{&cpu_variant, &portable_variant};

}  // namespace
}  // namespace dequantize

extern constinit const dispatch::Operation dequantize_operation{
    .name = "dequantize",
    .operands = dequantize::operand_names,
    .inputs = 1,
    .only_writes_outputs = true,
    .variants = dequantize::variants,
    .validate = dequantize::validate};

}  // namespace ops

Event dequantize(Queue& queue, const QuantizedView& from, const View& to,
                 const QuantizeOptions& options) {
  const auto [bytes, numbers] = ops::quantized::along_rows(from, to);
  const std::array views{&bytes, &numbers};
  return dispatch::execute(queue, {.operation = ops::dequantize_operation,
                                   .views = views,
                                   .options = ops::quantized::Options{from.format()},
                                   .variant = options.variant});
}

}  // namespace weft
