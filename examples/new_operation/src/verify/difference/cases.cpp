// What difference is checked on, and against.
#include <cmath>

#include <fmt/core.h>

#include "verify/contract.hpp"

namespace weft::verify::difference {
namespace {

Reference reference(const Case&, std::span<const HostArray> operands) {
  return [operands](std::size_t, const Shape& index) {
    const double exact = operands[0][Shape{index[0] + 1}] - operands[0][index];
    return Expected{exact, std::abs(exact) * unit_roundoff(Scalar::f32)};
  };
}

Case make_case(std::size_t count, std::size_t stride, Scalar type = Scalar::f32) {
  const dispatch::Operand x{type, {{count + 1}, {stride}, stride - 1}};
  const dispatch::Operand y{type, {{count}, {stride}}};
  return {.description = fmt::format("{} with a stride of {}", count, stride),
          .problem = {.operands = {x, y}}};
}

std::vector<Case> contract_cases() {
  return {make_case(0, 1), make_case(1, 1), make_case(4099, 1), make_case(300, 7)};
}

Case bench_case(const Benchmark& asked) {
  return make_case(asked.shape[0], 1, asked.type);
}

Cost cost(const dispatch::Problem& problem) {
  return {static_cast<double>(problem.operands[1].layout.count()), bytes_of(problem)};
}

}  // namespace

extern constinit const Contract contract{.operation = ops::difference_operation,
                                         .cost = cost,
                                         .reference = reference,
                                         .contract_cases = contract_cases,
                                         .shape_form = "N",
                                         .default_shape = streaming_shape,
                                         .bench_case = bench_case};

}  // namespace weft::verify::difference
