#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "verify/histogram/reference.hpp"

namespace weft::verify::histogram {
namespace {

enum class Spread {
  /// Evenly over the range.
  inside,
  /// Over the range and as much again around it, with NaN and infinities if the type has them.
  around,
  /// Half of them in three bins.
  peaked,
  one_bin,
};

struct Sketch {
  Scalar type = Scalar::u8;
  Layout values{};
  std::size_t bins = 256;
  double lower = 0;
  double upper = 256;
  Spread spread = Spread::inside;
  Scalar count_type = Scalar::u32;
  std::size_t count_stride = 1;
};

double value_at(const Sketch& sketch, std::size_t number) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const std::uint64_t bits = scramble(number + 1);
  double part = static_cast<double>(bits >> 11) * 0x1p-53;
  switch (sketch.spread) {
    case Spread::inside: break;
    case Spread::around:
      if (is_floating(sketch.type) && bits % 64 < 3)
        return std::array{std::nan(""), infinity, -infinity}[bits % 64];
      part = 2 * part - 0.5;
      break;
    case Spread::peaked: part = bits % 6 < 3 ? 0.3 * static_cast<double>(bits % 6) : part; break;
    case Spread::one_bin: part = 0.7;
  }
  const double value = sketch.lower + part * (sketch.upper - sketch.lower);
  return is_floating(sketch.type) ? value : std::floor(value);
}

Case case_of(std::string_view about, const Sketch& sketch) {
  const Layout counts{Shape{sketch.bins}, Shape{sketch.count_stride}, sketch.count_stride - 1};
  return {.description = fmt::format("{}: {} {} in {} bins", about, to_string(sketch.values.shape),
                                     to_string(sketch.type), sketch.bins),
          .problem = {{{{sketch.type, sketch.values}, {sketch.count_type, counts}}}},
          .scalars = range_scalars(sketch.type, sketch.bins, sketch.lower, sketch.upper),
          .is_large = sketch.values.count() > 100'000,
          .fill = [sketch](std::span<HostArray> operands) {
            operands[values_operand].generate([&](std::size_t i) { return value_at(sketch, i); });
          }};
}

Layout row(std::size_t count, std::size_t offset = 0, std::size_t stride = 1) {
  return {Shape{count}, Shape{stride}, offset};
}

std::vector<Case> contract_cases() {
  using enum Scalar;
  using enum Spread;
  return {
      case_of("empty", {u8, row(0)}),
      case_of("no bins", {u8, row(9), 0}),
      case_of("tiny, unaligned", {u8, row(5, 3)}),
      case_of("unaligned", {u8, row(70'001, 7)}),
      case_of("uneven widths", {u8, row(3001), 10, 64, 192, around, u64, 3}),
      case_of("a window of an image", {u8, {{7, 300}, {333, 1}, 5}}),
      case_of("short rows", {u8, {{4, 5, 50, 3}, {1300, 250, 4, 1}, 1}}),
      case_of("broadcast", {u8, {{3, 70}, {0, 1}}}),
      case_of("outliers", {f32, row(20'003, 1), 100, -0.7, 2.1, around}),
      case_of("strided", {f32, row(1001, 2, 3), 7, 0, 1, around, u64}),
      case_of("windows", {f32, row(5000), 20'001, -3, 5, around}),
      case_of("beyond local memory", {f32, row(20'000), 100'003, 0, 1, peaked, u64}),
      case_of("long", {u8, row(5'000'011, 1)}),
      case_of("long, one bin", {u8, row(3'000'000), 256, 0, 256, one_bin}),
      case_of("long, beyond local memory", {f32, row(2'000'003), 300'000, -1, 1, peaked}),
      case_of("long, one bin of many", {f32, row(1'000'000), 300'000, -1, 1, one_bin}),
  };
}

Case bench_case(const Benchmark& asked) {
  Sketch sketch{asked.type, row(asked.shape[0])};
  if (asked.form == "one_bin") sketch.spread = Spread::one_bin;
  if (asked.form == "many_bins") sketch.bins = 1 << 16;
  if (asked.form == "million_bins") sketch.bins = 1 << 20;
  if (asked.shape[0] > std::numeric_limits<std::uint32_t>::max()) sketch.count_type = Scalar::u64;

  // Integers get a bin each, as far as their type has values.
  visit_scalar(asked.type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      const double span = std::min(static_cast<double>(sketch.bins), std::exp2(8 * sizeof(T)));
      sketch.lower = std::is_signed_v<T> ? -span / 2 : 0;
      sketch.upper = sketch.lower + span;
    } else {
      sketch.lower = -1;
      sketch.upper = 1;
    }
  });
  return case_of(asked.form, sketch);
}

Cost cost(const dispatch::Problem& problem) {
  double bytes = 0;
  for (const std::size_t i : {values_operand, counts_operand}) {
    const auto& [type, layout] = problem.operands[i];
    bytes += static_cast<double>(layout.count() * size_of(type));
  }
  return {0, bytes};
}

std::vector<std::size_t> default_shape(const DeviceInfo& device) {
  const bool is_large = device.type != DeviceType::cpu && !device.shares_host_memory &&
                        device.max_allocation_bytes >> 30 >= 4;
  return {std::size_t{1} << (is_large ? 30 : 26)};
}

constexpr std::array<std::string_view, 3> forms{"one_bin", "many_bins", "million_bins"};

}  // namespace

extern constinit const Contract contract{.operation = ops::histogram_operation,
                                         .cost = cost,
                                         .verify_outputs = verify_outputs,
                                         .contract_cases = contract_cases,
                                         .shape_form = "N",
                                         .default_shape = default_shape,
                                         .default_type = Scalar::u8,
                                         .forms = forms,
                                         .bench_case = bench_case};

}  // namespace weft::verify::histogram
