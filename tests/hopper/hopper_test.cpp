// The Hopper step and its fall-back. A made-up operation stands for the suite's, so that all but
// the last tests run on any device.
#include <atomic>
#include <future>

#include "dispatch/executor.hpp"
#include "kernels/common.hpp"
#include "ops/common/nvidia/nvidia.hpp"
#include "program/hopper_frontend.hpp"
#include "support/device.hpp"

namespace weft::test {
namespace {

using program::retarget_to_hopper;

dispatch::Plan plan_clear(const dispatch::Problem& problem, dispatch::Planner&) {
  const std::size_t words = problem.operands[0].layout.count();
  return {{{.file = "ops/common/clear.cl",
            .kernel = kernels::clear{.words = dispatch::OperandAt{0}, .count = words},
            .geometry = AtLeast{words}}}};
}

using Proof = std::function<void(const Context&, const Device&)>;
Proof current_proof;

/// The real one, with the proof that a test chooses.
const dispatch::Feature hopper = [] {
  dispatch::Feature feature = ops::nvidia::hopper;
  feature.prove = [](const Context& context, const Device& device) {
    current_proof(context, device);
  };
  return feature;
}();

/// Its file has no marked instruction, so the step fails on every device.
dispatch::Plan plan_unbuildable(const dispatch::Problem& problem, dispatch::Planner& planner) {
  dispatch::Plan plan = plan_clear(problem, planner);
  plan.steps[0].feature = &hopper;
  return plan;
}

/// Stands for a kernel whose local memory is more than the driver takes.
dispatch::Plan plan_greedy(const dispatch::Problem& problem, dispatch::Planner& planner) {
  dispatch::Plan plan = plan_clear(problem, planner);
  if (planner.has(ops::nvidia::extra_local_memory)) {
    plan.steps[0].feature = &ops::nvidia::extra_local_memory;
    plan.steps[0].kernel.name = "missing";
  }
  return plan;
}

constexpr dispatch::Variant greedy{"greedy", dispatch::runs_anywhere, plan_greedy};
constexpr dispatch::Variant unbuildable{"hopper", dispatch::runs_anywhere, plan_unbuildable,
                                        &hopper};
constexpr dispatch::Variant heedless{"heedless", dispatch::runs_anywhere, plan_unbuildable};
constexpr dispatch::Variant plain{"portable", dispatch::runs_anywhere, plan_clear};
constexpr std::array clear_variants{&unbuildable, &plain, &greedy, &heedless};
constexpr std::array<std::string_view, 1> clear_operands{"words"};
const dispatch::Operation clear_operation{.name = "clear",
                                          .operands = clear_operands,
                                          .variants = clear_variants,
                                          .validate = [](const dispatch::Problem&) {}};

/// A context that keeps its warnings, and counts its proofs.
struct Fixture {
  explicit Fixture(ContextOptions options = {}, const Proof& proof = {})
      : queue{Context{select_device(), with_sink(std::move(options))}} {
    current_proof = [this, proof](const Context& context, const Device& device) {
      ++proofs;
      if (proof) proof(context, device);
    };
  }

  ContextOptions with_sink(ContextOptions options) {
    options.log = {LogLevel::warning,
                   [this](LogLevel, std::string_view text) { warnings.emplace_back(text); }};
    return options;
  }

  /// Whether the operation did its work.
  bool clears(std::size_t count, std::string_view variant = {}) {
    const auto words = queue.upload(std::vector<std::uint32_t>(count, 7));
    const View view{words};
    const std::array views{&view};
    dispatch::execute(queue, {.operation = clear_operation, .views = views, .variant = variant});
    return queue.download(words) == std::vector<std::uint32_t>(count, 0);
  }

  ScopedEnvironment unset{"WEFT_HOPPER", nullptr};
  std::vector<std::string> warnings;
  std::atomic<int> proofs = 0;
  Queue queue;
};

std::string why_no_hopper_here() {
  return ops::nvidia::needs_hopper({}, select_device().info());
}

}  // namespace

TEST_CASE("the rewrite changes the target, and brings marked lines to life in their own kernel") {
  CHECK(retarget_to_hopper("//\n.target sm_90, texmode_independent\n"
                           ".entry a(\n)\n{\n\t//SM90A one;\n\t// two\n}\n"
                           ".entry b(\n)\n.reqntid 384\n{\n\t//SM90A_ENTRY .minnctapersm 1\n"
                           "\t//SM90A { three; }\n}\n") ==
        "//\n.target sm_90a, texmode_independent\n"
        ".entry a(\n)\n{\n\tone;\n\t// two\n}\n"
        ".entry b(\n)\n.reqntid 384\n.minnctapersm 1\n{\n\t\n\t{ three; }\n}\n");
}

TEST_CASE("the rewrite refuses what it does not expect") {
  const auto error = [](std::string_view ptx) {
    return error_of<Error>([&] { retarget_to_hopper(ptx); });
  };
  CHECK_CONTAINS(error("\177ELF"), "not PTX text");
  CHECK_CONTAINS(error("\n.target sm_900\n//SM90A x;\n"), "is for sm_900");
  CHECK_CONTAINS(error("\n.target sm_90\n.entry a()\n{\n}\n"), "no marked instruction");
  CHECK_CONTAINS(error("\n.target sm_90\n//SM90A_ENTRY .x\n"), "outside any kernel");
}

TEST_CASE("a failed proof drops the tier once, and calls go on with the next variant") {
  Fixture fixture{{}, [](const Context&, const Device&) { throw Error{"it gave 41"}; }};
  std::vector<std::future<bool>> calls;
  for (std::size_t count = 1; count <= 4; ++count)
    calls.push_back(std::async(std::launch::async, [&, count] { return fixture.clears(count); }));
  for (auto& call : calls) CHECK(call.get());
  CHECK(fixture.proofs == 1);
  REQUIRE(fixture.warnings.size() == 1);
  CHECK_CONTAINS(fixture.warnings[0], "Hopper tier was dropped", "it gave 41");
  CHECK_CONTAINS(error_of([&] { fixture.clears(1, "hopper"); }), "'hopper' of clear", "it gave 41");
}

TEST_CASE("a kernel that fails after the proof drops the tier too") {
  Fixture fixture;
  SUBCASE("and the call goes on") {
    CHECK(fixture.clears(3));
  }
  SUBCASE("unless it named the variant") {
    CHECK_CONTAINS(error_of([&] { fixture.clears(3, "hopper"); }), "'clear' could not be built");
  }
  CHECK(fixture.clears(4));
  REQUIRE(fixture.warnings.size() == 1);
  CHECK_CONTAINS(fixture.warnings[0], "Hopper tier was dropped", "'clear' could not be built");
}

TEST_CASE("a variant plans again if it cannot have more local memory than the device reports") {
  Fixture fixture;
  CHECK(fixture.clears(3, "greedy"));
  CHECK(fixture.warnings.empty());
}

TEST_CASE("a variant that goes on requiring a withdrawn feature fails, and is not tried for ever") {
  Fixture fixture;
  CHECK_THROWS_AS(fixture.clears(3, "heedless"), BuildError);
  CHECK(fixture.warnings.size() == 1);
}

TEST_CASE("an option turns the tier off without a proof or a warning") {
  Fixture fixture{{.allow_hopper = false}};
  CHECK(fixture.clears(3));
  CHECK_CONTAINS(error_of([&] { fixture.clears(3, "hopper"); }), "turned off", "allow_hopper");
  CHECK(fixture.proofs == 0);
  CHECK(fixture.warnings.empty());
}

TEST_CASE("WEFT_HOPPER turns the tier off, with a warning if its value means nothing") {
  for (const std::string value : {"off", "0", "perhaps"}) {
    Fixture fixture;
    const ScopedEnvironment variable{"WEFT_HOPPER", value.c_str()};
    CHECK_CONTAINS(error_of([&] { fixture.clears(3, "hopper"); }), "WEFT_HOPPER=" + value);
    CHECK(fixture.proofs == 0);
    CHECK(fixture.warnings.size() == (value == "perhaps" ? 1 : 0));
  }
}

TEST_CASE("the real proof passes on Hopper alone, even while the caller's queue is held up") {
  Fixture fixture{{}, ops::nvidia::prove_hopper};
  std::promise<void> go_on;
  fixture.queue.call([&] { go_on.get_future().wait(); });
  const std::string why_off = dispatch::feature_verdicts(fixture.queue)(hopper);
  go_on.set_value();
  fixture.queue.finish();
  INFO(why_off);
  CHECK(why_off.empty() == why_no_hopper_here().empty());
}

TEST_CASE("a second context loads the rewritten binary from the cache") {
  SKIP_UNLESS(why_no_hopper_here().empty(), "the Hopper step: " + why_no_hopper_here());
  const TempDir folder;
  for (const char* result : {"cache miss", "cache hit"}) {
    std::string log;
    const auto keep = [&](LogLevel, std::string_view text) { log += text; };
    const Context context{select_device(),
                          {.cache = {.directory = folder.path()}, .log = {LogLevel::info, keep}}};
    ops::nvidia::prove_hopper(context, context.devices().front());
    CHECK_CONTAINS(log, result, "rewritten for sm_90a");
  }
}

}  // namespace weft::test
