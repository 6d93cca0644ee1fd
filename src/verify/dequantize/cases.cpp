#include <fmt/core.h>

#include "ops/common/quantized/quantized.hpp"
#include "verify/common/quantized.hpp"
#include "verify/contract.hpp"

namespace weft::verify::dequantize {
namespace {

using ops::quantized::Options;

Case make_case(Quantization format, const Shape& shape, Scalar type, std::size_t offset = 0) {
  return {.description = fmt::format("{} of {} to {}, offset {}", to_string(shape),
                                     to_string(format), to_string(type), offset),
          .problem = {{quantized_operand(format, shape, offset),
                       dispatch::Operand{type, Layout::packed(shape)}},
                      Options{format}},
          .is_large = Layout::packed(shape).count() > 100'000,
          .fill = [format, axis = shape.rank() - 1](std::span<HostArray> operands) {
            fill_blocks(operands[0], format, axis);
          }};
}

Reference reference(const Case& test_case, std::span<const HostArray> operands) {
  const Quantization format = test_case.problem.options.as<Options>().format;
  return [format, operands](std::size_t, const Shape& index) {
    return Expected{rounded_weight(weight_at(operands[0], format, index, index.rank() - 1),
                                   operands[1].operand().type),
                    0};
  };
}

std::vector<Case> contract_cases() {
  using enum Scalar;
  using enum Quantization;
  std::vector<Case> cases{make_case(q4_0, {0, 64}, f16), make_case(q4_0, {32}, f16),
                          make_case(q4_0, {700, 576}, f16), make_case(q8_0, {2, 5, 96}, f32, 6),
                          make_case(q4_k, {7, 512}, f32, 2)};
  Case& turned = cases.emplace_back(make_case(q6_k, {5, 768}, bf16, 2));
  turned.description += ", to columns with gaps";
  turned.problem.operands[1].layout = {{5, 768}, {1, 7}, 3};
  return cases;
}

Case bench_case(const Benchmark& asked) {
  return make_case(asked.weights.value_or(Quantization::q4_0), Shape{asked.shape}, asked.type);
}

}  // namespace

extern constinit const Contract contract{.operation = ops::dequantize_operation,
                                         .cost = traffic_cost,
                                         .reference = reference,
                                         .contract_cases = contract_cases,
                                         .shape_form = "NxK",
                                         .default_shape = streaming_matrix_shape,
                                         .takes_weights = true,
                                         .bench_case = bench_case};

}  // namespace weft::verify::dequantize
