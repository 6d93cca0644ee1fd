#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "ops/common/quantized/quantized.hpp"
#include "verify/common/quantized.hpp"
#include "verify/contract.hpp"

namespace weft::verify::quantize {
namespace {

using ops::quantized::Options;

Case make_case(Quantization format, const Shape& shape, Scalar type, std::size_t offset = 0) {
  return {.description = fmt::format("{} of {} to {}, offset {}", to_string(shape), to_string(type),
                                     to_string(format), offset),
          .problem = {{dispatch::Operand{type, Layout::packed(shape)},
                       quantized_operand(format, shape, offset)},
                      Options{format}},
          .is_large = Layout::packed(shape).count() > 100'000};
}

/// Each step is rounded to f32. A product of two floats is exact as a double, and cannot be fused.
int byte_of_block(const std::array<float, 32>& numbers, Quantization format, std::size_t byte) {
  const float extreme =
      *std::ranges::max_element(numbers, {}, [](float number) { return std::abs(number); });
  const float scale = format == Quantization::q8_0 ? std::abs(extreme) / 127 : extreme / -8;
  if (byte < 2) return Half{scale}.bits >> 8 * byte & 0xff;
  const double inverse = scale == 0 ? 0 : 1 / scale;
  const auto steps = [&](std::size_t k) { return static_cast<float>(numbers.at(k) * inverse); };
  if (format == Quantization::q8_0) return static_cast<int>(std::round(steps(byte - 2))) & 0xff;
  const auto level = [&](std::size_t k) {
    return std::min(static_cast<int>(static_cast<float>(steps(k) + 8.5)), 15);
  };
  return level(byte - 2) + 16 * level(byte + 14);
}

Reference reference(const Case& test_case, std::span<const HostArray> operands) {
  const Quantization format = test_case.problem.options.as<Options>().format;
  return [format, operands](std::size_t, const Shape& index) {
    const std::size_t last = index.rank() - 1, block_bytes = block_of(format).bytes;
    std::array<float, 32> numbers{};
    Shape at = index;
    at[last] = index[last] / block_bytes * numbers.size();
    for (float& number : numbers) {
      number = static_cast<float>(operands[0][at]);
      ++at[last];
    }
    const int byte = byte_of_block(numbers, format, index[last] % block_bytes);
    return Expected{static_cast<double>(byte), 0};
  };
}

std::vector<Case> contract_cases() {
  using enum Scalar;
  using enum Quantization;
  std::vector<Case> cases{make_case(q4_0, {0, 64}, f32), make_case(q4_0, {300, 576}, f32),
                          make_case(q8_0, {2, 35, 96}, f16, 6)};
  Case& turned = cases.emplace_back(make_case(q4_0, {45, 64}, f32, 2));
  turned.description += ", from columns with gaps";
  turned.problem.operands[0].layout = {{45, 64}, {1, 47}, 3};
  for (const Quantization format : {q8_0, q4_0}) {
    Case& ties = cases.emplace_back(make_case(format, {40, 32}, format == q8_0 ? f16 : f32));
    ties.description += ", with ties and a block of zeros";
    ties.fill = [](std::span<HostArray> operands) {
      operands[0].generate([](std::size_t number) {
        const std::size_t reach = number / 32;
        return static_cast<double>(scramble(number) % (2 * reach + 1)) - static_cast<double>(reach);
      });
    };
  }
  return cases;
}

Case bench_case(const Benchmark& asked) {
  return make_case(asked.weights.value_or(Quantization::q4_0), Shape{asked.shape}, asked.type);
}

}  // namespace

extern constinit const Contract contract{.operation = ops::quantize_operation,
                                         .cost = traffic_cost,
                                         .reference = reference,
                                         .contract_cases = contract_cases,
                                         .shape_form = "NxK",
                                         .default_shape = streaming_matrix_shape,
                                         .takes_weights = true,
                                         .bench_case = bench_case};

}  // namespace weft::verify::quantize
