#include <cmath>
#include <complex>
#include <numbers>

#include <weft/ops/fft.hpp>

#include "movement/layouts.hpp"
#include "verify/fft/cases.hpp"
#include "verify/trial.hpp"

namespace weft::test {
namespace {

using Floats = std::vector<float>;
using ops::fft::Kind;

struct Transforms {
  Floats transformed(decltype(fft)& transform, const Floats& x, const Shape& from, const Shape& to,
                     const FftOptions& options = {}) {
    const Buffer<float> y{queue.context(), Layout::packed(to).count()};
    transform(queue, {queue.upload(x), from}, {y, to}, options);
    return queue.download(y);
  }

  /// What is wrong with a case's result, or nothing.
  std::string fault_of(const verify::Case& test_case, std::string_view variant = "",
                       const Settings& settings = {}) {
    const verify::Contract& contract = verify::find_contract("fft");
    verify::Trial trial{queue, contract, test_case};
    const auto variants =
        verify::variants_for(contract.operation, test_case.problem, queue.device().info(), variant);
    const std::string fault = trial.verify(trial.call(*variants.front(), settings));
    return fault.empty() ? fault : test_case.description + ": " + fault;
  }

  /// Whether one build serves every length.
  bool has_cpu_variant() const { return dispatch::needs_cpu({}, queue.device().info()).empty(); }

  Queue queue = make_queue();
};

constexpr std::array all_kinds{Kind::fft, Kind::ifft, Kind::rfft, Kind::irfft};

}  // namespace

TEST_CASE_FIXTURE(Transforms, "the transforms have NumPy's signs, halves and norms") {
  const Floats ramp{1, 0, 2, 0, 3, 0, 4, 0}, spectrum{10, 0, -2, 2, -2, 0, -2, -2};
  CHECK(transformed(fft, ramp, {4, 2}, {4, 2}) == spectrum);
  CHECK(transformed(ifft, spectrum, {4, 2}, {4, 2}) == ramp);
  CHECK(transformed(fft, ramp, {4, 2}, {4, 2}, {.norm = FftNorm::ortho}) ==
        Floats{5, 0, -1, 1, -1, 0, -1, -1});
  CHECK(transformed(fft, ramp, {4, 2}, {4, 2}, {.norm = FftNorm::forward}) ==
        Floats{2.5, 0, -.5, .5, -.5, 0, -.5, -.5});
  CHECK(transformed(ifft, spectrum, {4, 2}, {4, 2}, {.norm = FftNorm::forward}) ==
        Floats{4, 0, 8, 0, 12, 0, 16, 0});
  CHECK(transformed(rfft, {1, 2, 3, 4}, {4}, {3, 2}) == Floats{10, 0, -2, 2, -2, 0});
  CHECK(transformed(irfft, {10, 0, -2, 2, -2, 0}, {3, 2}, {4}) == Floats{1, 2, 3, 4});
}

TEST_CASE_FIXTURE(Transforms,
                  "irfft ignores the imaginary parts that a real signal's spectrum cannot have") {
  CHECK(transformed(irfft, {10, NAN, -2, 2, -2, 1e30F}, {3, 2}, {4}) == Floats{1, 2, 3, 4});
  CHECK(transformed(irfft, {3, NAN, 0, 0}, {2, 2}, {3}, {.norm = FftNorm::forward}) ==
        Floats{3, 3, 3});
}

TEST_CASE_FIXTURE(Transforms, "a real transform halves the axis that is listed last") {
  const Floats image{1, 2, 3, 4, 5, 6, 7, 8};
  CHECK(transformed(rfft, image, {4, 2}, {3, 2, 2}, {.axes = {1, 0}}) ==
        Floats{36, 0, -4, 0, -8, 8, 0, 0, -8, 0, 0, 0});
}

// The contract's reference is a fast transform too.
TEST_CASE_FIXTURE(Transforms,
                  "a prime length agrees with the definition, in place on std::complex") {
  constexpr std::size_t n = 101;
  std::vector<std::complex<float>> x(n);
  for (std::size_t j = 0; j < n; ++j)
    x[j] = {static_cast<float>(j * j % 17), static_cast<float>(j % 5)};
  const auto buffer = queue.upload(x);
  const View view{Buffer<float>{buffer}, {n, 2}};
  fft(queue, view, view);
  const auto y = queue.download(buffer);
  for (std::size_t k = 0; k < n; ++k) {
    std::complex<double> sum;
    for (std::size_t j = 0; j < n; ++j) {
      sum += std::complex<double>{x[j]} *
             std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(j * k) / n);
    }
    CHECK(std::abs(std::complex<double>{y[k]} - sum) < 2e-4);
  }
}

TEST_CASE_FIXTURE(Transforms, "a transform of several passes works in place") {
  constexpr std::size_t n = 1 << 16;
  Floats x(4 * n);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = static_cast<float>(i * i % 17);
  const Buffer<float> buffer = queue.upload(x);
  const View view{buffer, {2, n, 2}};
  fft(queue, view, view);
  CHECK(queue.download(buffer) == transformed(fft, x, view.shape(), view.shape()));
}

TEST_CASE_FIXTURE(Transforms, "NaN stays within its own transform of a batch") {
  Floats x(3 * 8, 1);
  x[9] = NAN;
  const Floats y = transformed(fft, x, {3, 4, 2}, {3, 4, 2});
  for (std::size_t i = 0; i < y.size(); i += 2) CHECK(std::isnan(y[i] + y[i + 1]) == (i / 8 == 1));
}

TEST_CASE_FIXTURE(Transforms, "every short length is right, of every kind") {
  SKIP_UNLESS(has_cpu_variant() || long_form(), "each length would take a build");
  for (std::size_t length = 1; length <= (has_cpu_variant() ? 140 : 40); ++length) {
    for (const Kind kind : all_kinds)
      CHECK(fault_of(verify::fft::packed_case(kind, {3, length})) == "");
  }
}

TEST_CASE_FIXTURE(Transforms,
                  "the error stays within its logarithmic bound at great lengths, prime or not") {
  SKIP_UNLESS(has_cpu_variant() || long_form(), "each length would take several builds");
  CHECK(fault_of(verify::fft::packed_case(Kind::fft, {65'537})) == "");
  CHECK(fault_of(verify::fft::packed_case(Kind::irfft, {2, 2 * 10'007})) == "");
  CHECK(fault_of(verify::fft::packed_case(Kind::rfft, {3 * 5 * 7 * 11 * 13, 3}, {.axes = {0}})) ==
        "");
  if (!long_form()) return;
  for (const Scalar type : {Scalar::f32, Scalar::f64}) {
    if (type == Scalar::f64 && !queue.device().info().has_fp64) continue;
    for (const std::size_t length : {1'000'003U, 1U << 23, 4'782'969U})
      CHECK(fault_of(verify::fft::packed_case(Kind::ifft, {length}, {}, type)) == "");
  }
}

TEST_CASE_FIXTURE(Transforms, "transforms agree with the reference under any axes and layouts") {
  constexpr std::array<std::size_t, 14> sizes{1,  2,  3,  8,   15,  17,  32,
                                              46, 49, 60, 134, 256, 300, 1024};
  for (const std::string_view variant : variants_to_try(queue)) {
    std::mt19937_64 random{1};
    const bool is_cpu = variant.empty() && has_cpu_variant();
    for (int round = 0; round < (is_cpu ? 150 : long_form() ? 40 : 2); ++round) {
      Shape signal{sizes[random() % sizes.size()]};
      for (int tries = 0; tries < 3; ++tries) {
        const Shape more = signal.with(random() % signal.rank(), sizes[random() % sizes.size()]);
        if (Layout::packed(more).count() <= 6000) signal = more;
      }
      std::vector<std::size_t> axes = counting<std::size_t>(signal.rank());
      std::ranges::shuffle(axes, random);
      axes.resize(1 + random() % axes.size());
      const Kind kind = all_kinds[random() % 4];
      verify::Case test_case = verify::fft::packed_case(
          kind, signal, {.axes = Shape{axes}, .norm = static_cast<FftNorm>(random() % 3)});
      for (dispatch::Operand& operand : std::span{test_case.problem.operands}.first(2))
        operand.layout = RandomArray<float>{queue, random, operand.layout.shape}.layout;
      // Short passes make these lengths take several.
      const Settings settings =
          is_cpu ? Settings{{"longest", 256}} : Settings{{"largest_tile_kib", 8}};
      CAPTURE(round);
      CHECK(fault_of(test_case, variant, settings) == "");
    }
  }
}

TEST_CASE_FIXTURE(Transforms, "a batch goes by in pieces if its scratch memory would be large") {
  SKIP_UNLESS(has_cpu_variant(), "a GPU's pieces are too large for a quick test");
  const Settings small{{"longest", 256}, {"scratch_mib", 1}};
  CHECK(fault_of(verify::fft::packed_case(Kind::fft, {100, 2048}), "", small) == "");
  CHECK(fault_of(verify::fft::packed_case(Kind::rfft, {2, 2048, 150}, {.axes = {1}}), "", small) ==
        "");
}

TEST_CASE_FIXTURE(Transforms, "a recorded transform keeps its tables when its plan has gone") {
  const Buffer<float> x = queue.upload(Floats(2 * 101, 1)), y{queue.context(), x.size()};
  const Graph graph = queue.record([&] { fft(queue, {x, {101, 2}}, {y, {101, 2}}); });
  dispatch::PlanCache::of(queue.context()).forget_plans();
  queue.replay(graph);
  CHECK(queue.download(y) == transformed(fft, Floats(x.size(), 1), {101, 2}, {101, 2}));
}

TEST_CASE_FIXTURE(Transforms,
                  "plans share their tables, and the oldest go when those take too much memory") {
  dispatch::PlanCache& plans = dispatch::PlanCache::of(queue.context());
  plans.forget_plans();
  REQUIRE(plans.tables().bytes() == 0);
  const auto bytes_after = [&](decltype(fft)& transform, std::size_t length) {
    transformed(transform, Floats(2 * length), {length, 2}, {length, 2});
    return plans.tables().bytes();
  };
  const std::size_t bytes = bytes_after(fft, 101);
  CHECK(bytes > 101 * 2 * sizeof(float));
  CHECK(bytes_after(ifft, 101) == bytes);
  plans.set_capacity({.memory_per_table_byte = queue.device().info().global_memory_bytes / bytes});
  CHECK(bytes_after(fft, 4) < bytes);
  plans.set_capacity({});
}

TEST_CASE_FIXTURE(Transforms, "a transform refuses operands that do not fit, and says why") {
  const Buffer<float> a{queue.context(), 64}, b{queue.context(), 64};
  const auto refusal = [&](decltype(fft)& transform, const View& x, const View& y,
                           const FftOptions& options = {}) {
    return error_of<InvalidArgument>([&] { transform(queue, x, y, options); });
  };
  const View x{a, {3, 4, 2}}, y{b, {3, 4, 2}};
  CHECK_CONTAINS(refusal(fft, a, b), "fft: 'x' must be complex, but is 64");
  CHECK_CONTAINS(refusal(ifft, x, {b, {3, 4}}), "ifft: 'y' must be complex, but is 3x4");
  CHECK_CONTAINS(refusal(fft, x, {b, {4, 3, 2}}), "'y' must be 3x4x2");
  CHECK_CONTAINS(refusal(rfft, {a, {3, 4}}, y), "'y' must be 3x3x2");
  CHECK_CONTAINS(refusal(irfft, x, {b, {3, 8}}), "'x' must be 3x5x2");
  CHECK_CONTAINS(refusal(irfft, x, {b, {6}}), "as many dimensions");
  CHECK_CONTAINS(refusal(fft, x, y, {.axes = {2}}), "has no axis 2");
  CHECK_CONTAINS(refusal(fft, x, y, {.axes = {1, 1}}), "axis 1 is listed twice");
  CHECK_CONTAINS(refusal(fft, x.slice(1, 0, 0), y.slice(1, 0, 0)), "the 0 points of axis 1");
  CHECK_CONTAINS(refusal(rfft, {a, {3, 6}}, x), "overlaps");
  const View whole{Buffer<int>{queue.context(), 24}, {3, 4, 2}};
  CHECK_CONTAINS(refusal(fft, whole, y), "takes f32 and f64, not i32");
  CHECK_CONTAINS(refusal(fft, x, whole), "'x' is f32, but 'y' is i32");
}

}  // namespace weft::test
