#include "verify/fft/cases.hpp"

#include <cmath>

#include <fmt/format.h>

#include "verify/fft/reference.hpp"

namespace weft::verify::fft {
namespace {

using namespace ops::fft;

std::vector<Case> contract_cases() {
  std::vector<Case> cases{packed_case(Kind::fft, {0, 8}),
                          packed_case(Kind::fft, {19, 256}),
                          packed_case(Kind::ifft, {19, 256}, {.norm = FftNorm::ortho}),
                          packed_case(Kind::fft, {2, 1 << 16}, {.norm = FftNorm::forward}),
                          packed_case(Kind::ifft, {3, 37}),
                          packed_case(Kind::rfft, {2, 2 * 3001}),
                          packed_case(Kind::rfft, {2, 12, 40}, {.axes = {1, 2}}),
                          packed_case(Kind::irfft, {5, 120}, {}, Scalar::f64)};

  Case& strided = cases.emplace_back(packed_case(Kind::irfft, {15, 9}, {.axes = {0}}));
  strided.description += ", all strided";
  strided.problem.operands[0].layout = {{8, 9, 2}, {1, 9, 100}, 3};
  strided.problem.operands[1].layout = {{15, 9}, {20, 2}, 5};
  return cases;
}

// The shape is the batch, and three lengths. Those of 1 are left out.
Case bench_case(const Benchmark& asked) {
  Shape signal{asked.shape[0]}, axes{};
  for (const std::size_t length : asked.shape.subspan(1)) {
    if (length == 1) continue;
    axes = axes.with(axes.rank(), signal.rank());
    signal = signal.with(signal.rank(), length);
  }
  if (axes.rank() == 0) signal = {asked.shape[0], 1};
  if (asked.form == "columns") {
    signal = signal.without(0).with(signal.rank() - 1, asked.shape[0]);
    for (std::size_t i = 0; i < axes.rank(); ++i) --axes[i];
  }
  const Kind kind = asked.form == "real"           ? Kind::rfft
                    : asked.form == "real_inverse" ? Kind::irfft
                    : asked.form == "inverse"      ? Kind::ifft
                                                   : Kind::fft;
  return packed_case(kind, signal, {.axes = axes}, asked.type);
}

// By the convention of the field: 5 n log2 n, or half that for a real signal.
Cost cost(const dispatch::Problem& problem) {
  const auto options = problem.options.as<Options>();
  const Shape signal = signal_shape(problem);
  double stages = 0;
  for (const std::size_t axis : options.axes())
    stages += std::log2(static_cast<double>(signal[axis]));
  const auto points = static_cast<double>(Layout::packed(signal).count());
  return {(options.is_real() ? 2.5 : 5) * points * stages, bytes_of(problem)};
}

std::vector<std::size_t> default_shape(const DeviceInfo& device) {
  constexpr std::size_t length = 1024;
  return {streaming_shape(device).front() / (2 * length), 1, 1, length};
}

constexpr std::array<std::string_view, 4> forms{"inverse", "real", "real_inverse", "columns"};

}  // namespace

Case packed_case(Kind kind, const Shape& signal, const FftOptions& options, Scalar type) {
  const Shape pairs = signal.with(signal.rank(), 2);
  const Options chosen = options_for(kind, kind == Kind::rfft ? signal : pairs, options);
  Shape halved = pairs;
  halved[chosen.last_axis] = signal[chosen.last_axis] / 2 + 1;
  const Shape& x = kind == Kind::rfft ? signal : kind == Kind::irfft ? halved : pairs;
  const Shape& y = kind == Kind::irfft ? signal : kind == Kind::rfft ? halved : pairs;
  return {.description = fmt::format("{} of {} of {} along {}", name_of(kind), to_string(signal),
                                     to_string(type), fmt::join(chosen.axes(), " and ")),
          .problem = {.operands = {dispatch::Operand{type, Layout::packed(x)},
                                   dispatch::Operand{type, Layout::packed(y)}},
                      .options = chosen},
          .is_large = Layout::packed(signal).count() > 10'000};
}

extern constinit const Contract contract{.operation = ops::fft_operation,
                                         .cost = cost,
                                         .verify_outputs = verify_outputs,
                                         .contract_cases = contract_cases,
                                         .shape_form = "BxDxHxW",
                                         .default_shape = default_shape,
                                         .forms = forms,
                                         .bench_case = bench_case};

}  // namespace weft::verify::fft
