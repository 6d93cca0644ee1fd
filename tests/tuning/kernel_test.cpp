#include <cmath>

#include <weft/tunable_kernel.hpp>

#include "tuning/fixture.hpp"
#include "tuning/space.hpp"
#include "tuning/verifier.hpp"

namespace weft::test {
namespace {

/// It works in place. MODE 0 is right but slow, 1 is right, 2 is wrong and 3 does not build.
constexpr const char* doubling_source = R"(
kernel void twice(global int* x, global const int* zero, int n) {
#if MODE == 3
  nonsense;
#endif
  for (int k = 0; k < EACH; ++k) {
    const int i = get_global_id(0) * EACH + k;
    if (i >= n || (MODE == 2 && i == n - 1)) return;
    uint waste = i;
    for (int round = 0; round < (MODE == 0 ? 4000 : 0); ++round) waste = waste * waste + round;
    x[i] = 2 * x[i] + (waste & *zero);
  }
})";

tuning::Space doubling_space() {
  return {.parameters = {{"MODE", {0, 1, 2, 3}}, {"EACH", {2, 3}}, {"GROUP", {16, 1 << 30}}},
          .constraints = {"EACH == 2"},
          .block = {"GROUP"},
          .per_item = {"EACH"}};
}

Settings in_mode(std::int64_t mode) {
  return {{"MODE", mode}, {"EACH", 2}, {"GROUP", 16}};
}

}  // namespace

TEST_CASE("a user's kernel is tuned in place, and later launches use the result unasked") {
  TuningFolder folder;
  Queue queue = folder.queue();
  const int n = 5001;
  const auto x = queue.upload(counting<int>(n));
  const auto zero = queue.upload(std::vector{0});
  const TunableKernel kernel{queue.context(), doubling_source, "twice", doubling_space()};
  CHECK(kernel.choose(queue, AtLeast{n})->settings == in_mode(0));

  const tuning::Result result = kernel.tune(queue, AtLeast{n}, {x, zero, n});
  CHECK(result.best == in_mode(1));
  CHECK(result.candidates.size() == 4);
  CHECK(result.pruned == 12);
  CHECK(candidate_with(result, in_mode(2)).failure == "x[5000] is 5000, but should be 10000");
  CHECK(candidate_with(result, in_mode(3)).outcome == tuning::Outcome::not_built);
  CHECK_CONTAINS(candidate_with(result, in_mode(3)).failure, "nonsense");
  CHECK(queue.download(x) == counting<int>(n));

  kernel.launch(queue, AtLeast{n}, x, zero, n);
  CHECK(queue.download(x).back() == 2 * (n - 1));
  CHECK(kernel.choose(queue, AtLeast{n})->is_tuned);
  CHECK(kernel.choose(queue, AtLeast{4000})->settings == in_mode(1));
  CHECK(kernel.choose(queue, AtLeast{40'000})->settings == in_mode(0));

  const auto settings_of = [&](const Queue& on, const std::string& text, tuning::Space space) {
    const TunableKernel other{on.context(), text, "twice", std::move(space)};
    return other.choose(on, AtLeast{n})->settings;
  };
  tuning::Space narrowed = doubling_space();
  narrowed.constraints.emplace_back("MODE != 1");
  CHECK(settings_of(queue, doubling_source, {}) == in_mode(1));
  CHECK(settings_of(queue, doubling_source, narrowed) == in_mode(0));
  CHECK(settings_of(queue, doubling_source + std::string{"\n#define EDITED"}, doubling_space()) ==
        in_mode(0));
  CHECK(settings_of(folder.queue({.enabled = false}), doubling_source, doubling_space()) ==
        in_mode(0));

  for (const auto& [word, mode] : {std::pair{"0", 0}, {"Off", 0}, {"perhaps", 1}}) {
    const ScopedEnvironment variable{"WEFT_TUNING", word};
    CHECK(settings_of(folder.queue(), doubling_source, doubling_space()) == in_mode(mode));
  }
  CHECK_CONTAINS(folder.warnings, "WEFT_TUNING is 'perhaps'");

  TuningFolder elsewhere;
  tuning::export_file(folder.dir / "shipped.json", folder.cache());
  const Queue shipped = elsewhere.queue({.files = {"missing.json", folder.dir / "shipped.json"}});
  CHECK(settings_of(shipped, doubling_source, doubling_space()) == in_mode(1));
  CHECK_CONTAINS(elsewhere.warnings, "missing.json");

  const auto reference = [&] { queue.fill(x, 7); };
  CHECK_CONTAINS(error_of<Error>([&] {
                   kernel.tune(queue, AtLeast{n}, {x, zero, n}, {}, {.reference = reference});
                 }),
                 "wrong with its starting values", "x[0] is 0, but should be 7");
  queue.fill(x, 0);
  CHECK_CONTAINS(error_of([&] { kernel.tune(queue, AtLeast{n}, {x, zero, n}); }), "changes none");
}

TEST_CASE("a candidate that skips an output is wrong, though the output was right before") {
  TuningFolder folder;
  Queue queue = folder.queue();
  const char* text = R"(
      kernel void relu(global float* in, global float* out, global float* copy, global float* sum) {
        const size_t i = get_global_id(0);
        if (SKIP != 1 || in[i] > 0) out[i] = fmax(in[i], 0);
        if (SKIP != 2) copy[i] = in[i];
        sum[i] += fmax(in[i], 0);
      })";
  const std::vector<float> values{-1, 2, -3, 4}, zeros(4);
  const auto in = queue.upload(values), out = queue.upload(zeros), copy = queue.upload(values),
             sum = queue.upload(zeros);
  const TunableKernel kernel{
      queue.context(), text, "relu", {.parameters = {{"SKIP", {0, 1, 2, 3}}}}};
  const auto result = kernel.tune(queue, Items{4}, {in, out, copy, sum}, {.exhaustive = true});
  CHECK_CONTAINS(candidate_with(result, {{"SKIP", 1}}).failure, "out[0] is", "nan");
  CHECK_CONTAINS(candidate_with(result, {{"SKIP", 2}}).failure, "copy[0] is", "nan");
  CHECK(candidate_with(result, {{"SKIP", 3}}).outcome == tuning::Outcome::timed);
  CHECK(queue.download(out) == zeros);
  CHECK(queue.download(copy) == values);
}

TEST_CASE("floats may differ by rounding, but not by more, whatever lies beside them") {
  Queue queue = make_queue();
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const std::vector<float> right{1, 0, 2, nan, 3e38F, INFINITY};
  const auto out = queue.upload(std::vector<float>(right.size()));
  const Signature signature{.parameters = {{.name = "out", .kind = Parameter::Kind::global}}};
  tuning::Verifier verifier{queue, signature, {out}, std::nullopt};
  queue.upload(right, out);
  CHECK(verifier.learn_result());
  const auto verdict_on = [&](std::size_t place, float value) {
    std::vector<float> got = right;
    got[place] = value;
    queue.upload(got, out);
    return verifier.compare();
  };
  CHECK(verdict_on(0, 1.00001F).empty());
  CHECK(verdict_on(1, 1e-6F).empty());
  CHECK(verdict_on(0, 1.01F) == "out[0] is 1.01, but should be 1");
  CHECK_CONTAINS(verdict_on(2, nan), "out[2]");
  CHECK_CONTAINS(verdict_on(3, 0), "out[3]");
  CHECK_CONTAINS(verdict_on(5, 3e38F), "out[5]");
}

TEST_CASE("leaving out a small update in place is no rounding") {
  Queue queue = make_queue();
  const auto weights = queue.upload(std::vector<float>{1, 2, 3});
  const Signature signature{.parameters = {{.name = "w", .kind = Parameter::Kind::global}}};
  tuning::Verifier verifier{queue, signature, {weights}, std::nullopt};
  queue.upload(std::vector<float>{1.00002F, 2.00002F, 3.00002F}, weights);
  verifier.learn_result();
  queue.upload(std::vector<float>{1.000021F, 2, 3.00002F}, weights);
  CHECK_CONTAINS(verifier.compare(), "w[1] is 2,");
}

TEST_CASE("a tiling covers its problem, and exactly if that is asked") {
  const tuning::Tiling tiling{{16, 2}, {1, 4}, 64};
  CHECK(tuning::cover(tiling, AtLeast{33, 9}) == Geometry{GridBlock{Grid{3, 2}, Block{16, 2}, 64}});
  CHECK(tuning::cover({{}, {4}}, Items{32, 9}) == Geometry{Items{8, 9}});
  CHECK_CONTAINS(error_of([&] { tuning::cover(tiling, Items{32, 9}); }), "tiles of 8");
  CHECK_CONTAINS(error_of([&] { tuning::cover(tiling, Items{32}); }), "more dimensions");
}

TEST_CASE("a malformed space is refused with the cause") {
  const auto refusal = [](tuning::Space space) {
    if (space.parameters.empty()) space.parameters = {{"A", {0, 1}}};
    return error_of([&] { return tuning::ParsedSpace{space}; });
  };
  CHECK_CONTAINS(refusal({.parameters = {{"A B", {1}}}}), "cannot be called 'A B'");
  CHECK_CONTAINS(refusal({.parameters = {{"A", {}}}}), "has 0 values");
  CHECK_CONTAINS(refusal({.parameters = {{"A", {1}}, {"A", {2}}}}), "twice");
  CHECK_CONTAINS(refusal({.constraints = {"B < 2"}}), "'B' is no parameter");
  CHECK_CONTAINS(refusal({.constraints = {"A <"}}), "not an integer expression");
  CHECK_CONTAINS(refusal({.constraints = {"A > 0"}}), "with A=0, 'A > 0' does not hold");
  CHECK_CONTAINS(refusal({.block = {"8 / A"}}), "'8 / A' is no size");
  CHECK_CONTAINS(refusal({.shared_bytes = "4"}), "needs a block");
  CHECK(refusal({.parameters = {{"A", {-3}}}, .constraints = {"1 - A == 4"}}) ==
        "nothing was thrown");
}

}  // namespace weft::test
