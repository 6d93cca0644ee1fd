// What transpose is checked on, and against.
#include <fmt/core.h>

#include "ops/transpose/transpose.hpp"
#include "verify/contract.hpp"

namespace weft::verify::transpose {
namespace {

using namespace ops::transpose;

Reference reference(const Case&, std::span<const HostArray> operands) {
  return [operands](std::size_t, const Shape& index) {
    return Expected{operands[0][exchanged(index)], 0};
  };
}

Case packed_case(const Shape& shape, Scalar type) {
  const Layout from = Layout::packed(shape);
  return {.description = fmt::format("{} of {}", to_string(shape), to_string(type)),
          .problem = {.operands = {{{type, from}, {type, Layout::packed(exchanged(shape))}}}},
          .is_large = from.count() > 100'000};
}

std::vector<Case> contract_cases() {
  std::vector<Case> cases;
  for (const Shape& shape : std::initializer_list<Shape>{
           {0, 5}, {1, 1}, {1, 9}, {3, 5}, {64, 128}, {67, 131}, {3, 35, 70}, {1031, 1024}}) {
    cases.push_back(packed_case(shape, Scalar::f32));
  }
  cases.push_back(packed_case({132, 72}, Scalar::u8));

  Case& blocks = cases.emplace_back(packed_case({70, 40}, Scalar::f32));
  blocks.description += ", between blocks of larger matrices";
  blocks.problem.operands[0].layout = {{70, 40}, {47, 1}, 3};
  blocks.problem.operands[1].layout = {{40, 70}, {80, 1}, 16};
  return cases;
}

Case bench_case(const Benchmark& asked) {
  return packed_case(Shape{asked.shape}, asked.type);
}

std::vector<std::size_t> default_shape(const DeviceInfo& device) {
  std::size_t side = device.type == DeviceType::cpu ? 4096 : 16384;
  while (side * side > device.global_memory_bytes / 64) side /= 2;
  return {side, side};
}

}  // namespace

extern constinit const Contract contract{.operation = ops::transpose_operation,
                                         .cost = traffic_cost,
                                         .reference = reference,
                                         .contract_cases = contract_cases,
                                         .shape_form = "RxC",
                                         .default_shape = default_shape,
                                         .bench_case = bench_case};

}  // namespace weft::verify::transpose
