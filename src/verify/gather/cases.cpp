#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "ops/gather/gather.hpp"
#include "verify/common/movement.hpp"
#include "verify/common/quantized.hpp"

namespace weft::verify::gather {
namespace {

using namespace ops::gather;
using movement::packed_case;

Case with_quantized_table(Case plain, Quantization format) {
  dispatch::Operand& table = plain.problem.operands[0];
  const std::size_t axis = table.layout.shape.rank() - 1;
  table = quantized_operand(format, table.layout.shape);
  plain.description += fmt::format(", from {}", to_string(format));
  plain.problem.options = Options{!Indexing::checks_indices(plain.problem), format};
  plain.fill = [fill = plain.fill, format, axis](std::span<HostArray> operands) {
    fill(operands);
    fill_blocks(operands[0], format, axis);
  };
  return plain;
}

Reference reference(const Case& test_case, std::span<const HostArray> operands) {
  return [operands, format = test_case.problem.options.as<Options>().format](std::size_t,
                                                                             const Shape& index) {
    const Shape& picks = operands[1].operand().layout.shape;
    const std::span<const std::size_t> all{index.begin(), index.end()};
    const double row = operands[1][Shape{all.first(picks.rank())}];
    if (row < 0 || row >= static_cast<double>(operands[0].operand().layout.shape[0]))
      return Expected{0, 0};
    const Shape source = Shape{all.subspan(picks.rank())}.with(0, static_cast<std::size_t>(row));
    if (!format) return Expected{operands[0][source], 0};
    const double weight = weight_at(operands[0], *format, source, source.rank() - 1);
    return Expected{rounded_weight(weight, operands[2].operand().type), 0};
  };
}

std::vector<Case> contract_cases() {
  using enum Scalar;
  std::vector<Case> cases{packed_case(indexing, {5, 3}, f32, {0}, i32),
                          packed_case(indexing, {5, 0}, f32, {4}, i32),
                          packed_case(indexing, {1}, f32, {}, i32),
                          packed_case(indexing, {100}, f32, {5000}, i32),
                          packed_case(indexing, {50, 3}, f32, {7, 130}, i32),
                          packed_case(indexing, {50, 4}, f32, {1500}, i32),
                          packed_case(indexing, {9, 1031}, f32, {5}, i32),
                          packed_case(indexing, {20, 5, 8}, f16, {3, 70}, i32),
                          packed_case(indexing, {20, 6}, f64, {200}, i32),
                          packed_case(indexing, {30, 7}, u8, {700}, u64),
                          packed_case(indexing, {3000, 256}, f32, {5003}, i32)};

  Case& strided = cases.emplace_back(packed_case(indexing, {20, 9}, f32, {6, 50}, i32));
  strided.description += ", all strided";
  strided.problem.operands[0].layout = {{20, 9}, {1, 23}, 3};
  strided.problem.operands[1].layout = {{6, 50}, {2, 13}, 1};
  strided.problem.operands[2].layout = {{6, 50, 9}, {51, 1, 310}, 2};

  Case& padded = cases.emplace_back(packed_case(indexing, {20, 8}, f32, {90}, i32));
  padded.description += ", from rows that are not aligned";
  padded.problem.operands[0].layout = {{20, 8}, {11, 1}};

  for (const std::size_t table_rows : {0U, 10U}) {
    Case& bad = cases.emplace_back(packed_case(indexing, {table_rows, 32}, f32, {99}, i32));
    bad.description += ", unchecked and partly out of range";
    bad.problem.options = Indexing::Options{.skips_check = true};
    bad.fill = [](std::span<HostArray> operands) {
      operands[1].generate([](std::size_t number) { return static_cast<double>(number % 15) - 3; });
    };
  }
  cases.push_back(with_quantized_table(cases.back(), Quantization::q8_0));
  cases.push_back(with_quantized_table(packed_case(indexing, {20, 2, 512}, f16, {3, 5}, i64),
                                       Quantization::q6_k));
  return cases;
}

Case bench_case(const Benchmark& asked) {
  const Case plain = movement::bench_case(indexing, asked);
  return asked.weights ? with_quantized_table(plain, *asked.weights) : plain;
}

Cost cost(const dispatch::Problem& problem) {
  Cost total = movement::moving_cost(indexing, problem);
  if (const auto format = problem.options.as<Options>().format) {
    const auto& [type, layout] = problem.operands[2];
    total.bytes += static_cast<double>(quantized_bytes(*format, layout.shape)) -
                   static_cast<double>(layout.count() * size_of(type));
  }
  return total;
}

std::vector<std::size_t> default_shape(const DeviceInfo& device) {
  const std::size_t wanted = std::size_t{1} << (device.type == DeviceType::cpu ? 16 : 20);
  const std::size_t rows = std::min(wanted, std::bit_floor(device.global_memory_bytes >> 14));
  return {rows, rows, 256};
}

}  // namespace

extern constinit const Contract contract{.operation = ops::gather_operation,
                                         .cost = cost,
                                         .reference = reference,
                                         .contract_cases = contract_cases,
                                         .shape_form = "NxKxW",
                                         .default_shape = default_shape,
                                         .takes_weights = true,
                                         .bench_case = bench_case};

}  // namespace weft::verify::gather
