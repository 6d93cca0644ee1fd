#include <cmath>

#include <fmt/core.h>

#include "ops/rope/rope.hpp"
#include "verify/contract.hpp"

namespace weft::verify::rope {
namespace {

using namespace ops::rope;

double position_at(const HostArray& positions, const Shape& index) {
  const Shape& shape = positions.operand().layout.shape;
  Shape own = shape;
  for (std::size_t i = 0; i < shape.rank(); ++i)
    own[i] = shape[i] == 1 ? 0 : index[index.rank() - 1 - shape.rank() + i];
  return positions[own];
}

Reference reference(const Case& test_case, std::span<const HostArray> operands) {
  return [&test_case, operands](std::size_t, const Shape& index) {
    const HostArray &x = operands[x_role], &frequencies = operands[frequencies_role];
    const auto options = test_case.problem.options.as<Options>();
    const std::size_t last = index.rank() - 1, column = index[last];
    const std::size_t pairs = pairs_of(test_case.problem);
    if (column >= 2 * pairs) return Expected{x[index], 0};

    const bool is_interleaved = options.pairing == RopePairing::interleaved;
    const std::size_t pair = is_interleaved ? column / 2 : column % pairs;
    Shape other = index;
    other[last] = is_interleaved ? column ^ 1 : (column + pairs) % (2 * pairs);
    const double angle =
        position_at(operands[positions_role], index) *
        (frequencies.operand().is_given()
             ? frequencies[Shape{pair}]
             : std::pow(options.base(), -static_cast<double>(pair) / static_cast<double>(pairs)));
    const double value =
        x[index] * std::cos(angle) + (other[last] > column ? -1 : 1) * x[other] * std::sin(angle);
    const Scalar type = x.operand().type;
    const double unit = unit_roundoff(type == Scalar::f64 ? type : Scalar::f32);
    // In f64 the angle's own rounding shows.
    const double error =
        (8 * unit + std::abs(angle) * 0x1p-50) * (std::abs(x[index]) + std::abs(x[other]));
    return Expected{value, error + unit_roundoff(type) * std::max(std::abs(value), 0x1p-14)};
  };
}

Case make_case(Scalar type, const Shape& shape, const Shape& positions, const Options& options = {},
               Scalar position_type = Scalar::i32) {
  const dispatch::Operand heads{type, Layout::packed(shape)};
  return {
      .description = fmt::format("{} of {} at {} positions, {}, turning {}", to_string(shape),
                                 to_string(type), to_string(positions),
                                 options.pairing == RopePairing::halves ? "halves" : "interleaved",
                                 options.rotary_dim),
      .problem = {{heads, {position_type, Layout::packed(positions)}, {}, heads}, options},
      .is_large = heads.layout.count() > 100'000,
      .fill = [](std::span<HostArray> operands) {
        // From a little below 0 to some millions.
        operands[positions_role].generate([](std::size_t number) {
          return static_cast<double>(scramble(number) % (number % 2 == 0 ? 20 : 5'000'000)) - 3;
        });
      }};
}

std::vector<Case> contract_cases() {
  using enum Scalar;
  const Options interleaved{.pairing = RopePairing::interleaved};
  std::vector<Case> cases{
      make_case(f32, {0, 64}, {1}),
      make_case(f32, {64}, {}),
      make_case(f32, {37, 9, 64}, {37, 1}),
      make_case(f32, {2, 3, 11, 64}, {2, 1, 11}),
      make_case(f16, {5, 4, 80}, {5, 1}, {.rotary_dim = 20}, i64),
      make_case(bf16, {3, 7, 300}, {7}, interleaved),
      make_case(f64, {6, 10}, {6}, {.base_bits = std::bit_cast<std::int64_t>(5e5)})};

  Case& strided = cases.emplace_back(make_case(f32, {5, 3, 64}, {5, 1}));
  strided.description += ", all strided";
  strided.problem.operands[x_role].layout = {{5, 3, 64}, {1, 6, 20}, 1};
  strided.problem.operands[positions_role].layout = {{5, 1}, {3, 1}, 2};
  strided.problem.operands[y_role].layout = {{5, 3, 64}, {70, 400, 1}, 3};

  Case& scaled = cases.emplace_back(make_case(f32, {9, 2, 24}, {9, 1}, interleaved));
  scaled.description += ", with frequencies";
  scaled.problem.operands[frequencies_role] = {f32, {{12}, {2}, 1}};
  scaled.fill = [fill = scaled.fill](std::span<HostArray> operands) {
    fill(operands);
    operands[frequencies_role].generate(
        [](std::size_t i) { return i == 11 ? 0 : 40 * std::pow(-0.13, static_cast<double>(i)); });
  };
  return cases;
}

Case bench_case(const Benchmark& asked) {
  return make_case(asked.type, Shape{asked.shape}, {asked.shape[0], 1});
}

Cost cost(const dispatch::Problem& problem) {
  return {3 * static_cast<double>(problem.operands[x_role].layout.count()), bytes_of(problem)};
}

std::vector<std::size_t> default_shape(const DeviceInfo& device) {
  return {streaming_shape(device)[0] / (32 * 128), 32, 128};
}

}  // namespace

extern constinit const Contract contract{.operation = ops::rope_operation,
                                         .cost = cost,
                                         .reference = reference,
                                         .contract_cases = contract_cases,
                                         .shape_form = "NxHxD",
                                         .default_shape = default_shape,
                                         .bench_case = bench_case};

}  // namespace weft::verify::rope
