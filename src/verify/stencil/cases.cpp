#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "ops/stencil/stencil.hpp"
#include "verify/contract.hpp"

namespace weft::verify::stencil {
namespace {

using namespace ops::stencil;

constexpr std::array<std::string_view, 3> border_names{"zero", "clamp", "mirror"};

/// The index that stands for `at`, or nothing for a zero.
std::optional<std::size_t> settle(std::int64_t at, std::size_t size, Border border) {
  const auto last = static_cast<std::int64_t>(size) - 1;
  while (at < 0 || at > last) {
    if (border == Border::zero) return std::nullopt;
    const std::int64_t end = at < 0 ? 0 : last;
    at = border == Border::clamp || last == 0 ? end : 2 * end - at;
  }
  return static_cast<std::size_t>(at);
}

Case packed_case(const Shape& shape, const Shape& filter, Border border,
                 Scalar type = Scalar::f32) {
  const dispatch::Operand image{type, Layout::packed(shape)}, weights{type, Layout::packed(filter)};
  return {.description =
              fmt::format("{} of {} by {}, {}", to_string(shape), to_string(type),
                          to_string(filter), border_names.at(static_cast<std::size_t>(border))),
          .problem = {.operands = {image, weights, image}, .options = Options{.border = border}},
          .is_large = image.layout.count() * weights.layout.count() > 1'000'000};
}

Case flipped(Case test_case) {
  test_case.description += ", flipped";
  test_case.problem.options = Options{test_case.problem.options.as<Options>().border, true};
  return test_case;
}

Reference reference(const Case& test_case, std::span<const HostArray> operands) {
  const auto options = test_case.problem.options.as<Options>();
  const std::int64_t direction = options.flip ? -1 : 1;
  return [=](std::size_t, const Shape& index) {
    const auto& [type, in] = operands[0].operand();
    const Layout& filter = operands[1].operand().layout;
    const std::size_t leading = in.shape.rank() - filter.shape.rank(), taps = filter.count();
    double sum = 0, magnitude = 0;
    for (std::size_t number = 0; number < taps; ++number) {
      const Shape tap = dispatch::index_of(number, filter.shape);
      Shape source = index;
      bool is_zero = false;
      for (std::size_t i = 0; i < tap.rank(); ++i) {
        const auto step = static_cast<std::int64_t>(tap[i] - filter.shape[i] / 2);
        const auto at = settle(static_cast<std::int64_t>(index[leading + i]) + direction * step,
                               in.shape[leading + i], options.border);
        is_zero |= !at;
        source[leading + i] = at.value_or(0);
      }
      const double term = operands[1][tap] * (is_zero ? 0 : operands[0][source]);
      sum += term;
      magnitude += std::abs(term);
    }
    // Each term meets at most `taps` roundings, on the device and here.
    const double roundoff = unit_roundoff(type) + unit_roundoff(Scalar::f64);
    return Expected{sum, static_cast<double>(taps + 1) * roundoff * magnitude};
  };
}

std::vector<Case> contract_cases() {
  using enum Border;
  std::vector<Case> cases{packed_case({0, 40}, {5, 5}, mirror),
                          packed_case({40, 140}, {5, 5}, zero),
                          packed_case({2, 35, 131}, {5, 5}, clamp),
                          packed_case({9, 200}, {5, 5}, mirror),
                          packed_case({700, 1030}, {5, 5}, mirror),
                          packed_case({1, 1}, {11, 10}, mirror),
                          packed_case({3, 4, 5}, {11, 10}, mirror),
                          flipped(packed_case({33, 7}, {12, 19}, clamp)),
                          packed_case({3, 2}, {130, 131}, zero),
                          packed_case({2500}, {18}, mirror),
                          flipped(packed_case({3, 300}, {150}, zero)),
                          packed_case({9, 70}, {2, 3}, mirror, Scalar::f64)};

  Case& strided = cases.emplace_back(packed_case({10, 45}, {5, 5}, mirror));
  strided.description += ", all strided";
  strided.problem.operands[0].layout = {{10, 45}, {1, 13}, 3};
  strided.problem.operands[1].layout = {{5, 5}, {2, 11}, 1};
  strided.problem.operands[2].layout = {{10, 45}, {100, 2}, 5};

  Case& turned = cases.emplace_back(flipped(packed_case({20, 6}, {10, 13}, zero)));
  turned.description += ", column-major";
  turned.problem.operands[0].layout = turned.problem.operands[2].layout = {{20, 6}, {1, 20}, 1};
  return cases;
}

// The shape is the image's and then the filter's.
Case bench_case(const Benchmark& asked) {
  const auto named = std::ranges::find(border_names, asked.form);
  const auto border = named == border_names.end()
                          ? Border::zero
                          : static_cast<Border>(named - border_names.begin());
  return packed_case(Shape{asked.shape.first(2)}, Shape{asked.shape.last(2)}, border, asked.type);
}

Cost cost(const dispatch::Problem& problem) {
  const auto count = static_cast<double>(problem.operands[0].layout.count());
  const auto taps = static_cast<double>(problem.operands[1].layout.count());
  return {2 * count * taps,
          (2 * count + taps) * static_cast<double>(size_of(problem.operands[0].type))};
}

std::vector<std::size_t> default_shape(const DeviceInfo& device) {
  std::size_t side = device.type == DeviceType::cpu ? 4096 : 16384;
  while (side * side > device.global_memory_bytes / 64) side /= 2;
  return {side, side, 5, 5};
}

constexpr std::array<std::string_view, 2> forms{"clamp", "mirror"};

}  // namespace

extern constinit const Contract contract{.operation = ops::stencil_operation,
                                         .cost = cost,
                                         .reference = reference,
                                         .contract_cases = contract_cases,
                                         .shape_form = "HxWxRxS",
                                         .default_shape = default_shape,
                                         .forms = forms,
                                         .bench_case = bench_case};

}  // namespace weft::verify::stencil
