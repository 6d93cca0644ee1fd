// What add is checked on, and against.
#include <cmath>

#include <fmt/core.h>

#include "verify/contract.hpp"

namespace weft::verify::add {
namespace {

Reference reference(const Case&, std::span<const HostArray> operands) {
  return [operands](std::size_t, const Shape& index) {
    const double sum = operands[0][index] + operands[1][index];
    return Expected{sum, std::abs(sum) * unit_roundoff(operands[0].operand().type)};
  };
}

Case packed_case(const Shape& shape, Scalar type) {
  const dispatch::Operand operand{type, Layout::packed(shape)};
  return {.description = fmt::format("{} of {}", to_string(shape), to_string(type)),
          .problem = {.operands = {operand, operand, operand}},
          .is_large = operand.layout.count() > 100'000};
}

/// Those of `evaluate` try more layouts and types on the same kernel.
std::vector<Case> contract_cases() {
  std::vector<Case> cases;
  for (const Shape& shape : {Shape{0}, Shape{}, Shape{7}, Shape{4099}, Shape{1'000'003}})
    cases.push_back(packed_case(shape, Scalar::f32));

  Case& gaps = cases.emplace_back(packed_case({4, 1, 5, 6}, Scalar::f32));
  gaps.description += ", with gaps";
  gaps.problem.operands[0].layout = {{4, 1, 5, 6}, {100, 7, 15, 2}, 5};
  gaps.problem.operands[2].layout = {{4, 1, 5, 6}, {1, 0, 4, 23}, 2};
  return cases;
}

Case bench_case(const Benchmark& asked) {
  return packed_case(Shape{asked.shape}, asked.type);
}

Cost cost(const dispatch::Problem& problem) {
  return {static_cast<double>(problem.operands[0].layout.count()), bytes_of(problem)};
}

}  // namespace

extern constinit const Contract contract{.operation = ops::add_operation,
                                         .cost = cost,
                                         .reference = reference,
                                         .contract_cases = contract_cases,
                                         .shape_form = "N",
                                         .default_shape = streaming_shape,
                                         .bench_case = bench_case};

}  // namespace weft::verify::add
