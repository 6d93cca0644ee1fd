#include <weft/cache.hpp>

#include "dispatch/prebuilder.hpp"
#include "program/driver.hpp"
#include "support/process.hpp"
#include "verify/prebuild.hpp"
#include "verify/trial.hpp"
#include "workers/fixture.hpp"

namespace weft::test {
namespace {

struct SuiteCall {
  const verify::Contract& contract;
  verify::Case test_case;

  SuiteCall(const char* operation, const std::vector<std::size_t>& shape, Scalar type = Scalar::f32)
      : contract{verify::find_contract(operation)}, test_case{contract.bench_case({shape, type})} {}

  dispatch::PlanKey key(const Queue& queue) const {
    return {&contract.operation, nullptr, queue.device().native(), test_case.problem};
  }
  std::string failure_on(Queue& queue) const {
    verify::Trial trial{queue, contract, test_case};
    return trial.verify(
        trial.call(dispatch::variant_in_use(queue, contract.operation, test_case.problem)));
  }
};

std::vector<SuiteCall> some_calls() {
  return {
      {"transpose", {8, 8}}, {"transpose", {40, 24}}, {"softmax", {4, 64}}, {"softmax", {5, 64}}};
}

std::vector<BuildProgress> build_ahead(const Queue& queue, const std::vector<SuiteCall>& calls) {
  dispatch::Prebuilder prebuilder{queue};
  for (int repeat = 0; repeat < 2; ++repeat) {
    for (const SuiteCall& call : calls) prebuilder.add(call.key(queue));
  }
  std::vector<BuildProgress> reports;
  prebuilder.build([&, caller = std::this_thread::get_id()](const BuildProgress& progress) {
    if (std::this_thread::get_id() == caller) reports.push_back(progress);
  });
  return reports;
}

std::size_t pieces_of_machine_code(const Device& device) {
  const std::filesystem::recursive_directory_iterator files{
      program::launch_cache_of(device).directory};
  return static_cast<std::size_t>(std::count_if(
      begin(files), end(files), [](const auto& file) { return file.path().extension() == ".so"; }));
}

/// Prints the machine code that the launches added to a cold driver's cache, then the workers that
/// a second start needed.
const Role first_launches{
    "first launches", [](const std::vector<std::string>&) {
      WorkerFixture fixture;
      const std::vector<SuiteCall> calls{{"softmax", {4, 64}}};
      const Geometry geometries[] = {Items{1 << 17}, GridBlock{Grid{2}, Block{8}}};
      bool is_right = true;
      for (const bool is_cold : {true, false}) {
        const std::size_t earlier_workers = fixture.log.workers();
        Queue queue = fixture.queue();
        const Kernel fill = queue.context().build(filling_with(5)).kernel("fill");
        const auto x = queue.upload(std::vector(1 << 17, 0));
        dispatch::Prebuilder prebuilder{queue};
        prebuilder.add(calls[0].key(queue));
        for (const Geometry& geometry : geometries) prebuilder.add(fill, geometry, {});
        prebuilder.build({});
        is_right = is_right && queue.download(x).front() == 0;

        const std::size_t prepared = pieces_of_machine_code(queue.device());
        for (const Geometry& geometry : geometries) queue.launch(fill, geometry, x);
        is_right = is_right && queue.download(x).back() == 5 && calls[0].failure_on(queue).empty();
        fmt::print("{};", is_cold ? pieces_of_machine_code(queue.device()) - prepared
                                  : fixture.log.workers() - earlier_workers);
      }
      return is_right;
    }};

}  // namespace

TEST_CASE("a packed key unpacks to the same problem") {
  const Queue queue = make_queue();
  for (const verify::Contract* contract : verify::all_contracts()) {
    for (const verify::Case& test_case : contract->contract_cases()) {
      const dispatch::PlanKey key = verify::plan_key_of(
          queue, contract->operation, *contract->operation.variants[0], test_case.problem);
      dispatch::PackedKey::Room room;
      const dispatch::PlanKey copy = dispatch::PackedKey::of(key, room).kept().unpacked();
      CHECK(copy.problem == key.problem);
      CHECK(copy.variant == key.variant);
    }
  }
}

TEST_CASE_FIXTURE(WorkerFixture,
                  "calls that were built ahead build nothing, and programs are counted") {
  const std::vector<SuiteCall> calls = some_calls();
  for (const std::size_t workers : {0U, 2U}) {
    Queue own = queue({.count = workers}, false);
    const std::size_t before = log.count("built weft/");
    const std::vector<BuildProgress> reports = build_ahead(own, calls);
    const std::size_t programs = log.count("built weft/") - before;
    CHECK(programs >= 2);
    CHECK((log.workers() > 0) == (workers > 0));
    REQUIRE(reports.size() == programs + 1);
    for (std::size_t i = 0; i < reports.size(); ++i) {
      CHECK(reports[i].done == i);
      CHECK(reports[i].total == programs);
    }
    for (const SuiteCall& call : calls) CHECK(call.failure_on(own) == "");
    CHECK(log.count("built weft/") - before == programs);
  }
}

TEST_CASE(
    "on PoCL, launches that were built ahead compile nothing, and a warm start needs no worker") {
  SKIP_UNLESS(is_pocl() && shares_system_with_driver, "only PoCL compiles at a launch");
  for (const std::string kept : {"1", "0"}) {
    const TempDir driver_cache;
    const Outcome outcome =
        run(first_launches.command({}),
            {"POCL_CACHE_DIR=" + std::string{driver_cache.path()}, "POCL_KERNEL_CACHE=" + kept});
    CHECK_MESSAGE(outcome.status == 0, outcome.err);
    CHECK(outcome.out == "0;0;");
  }
}

TEST_CASE_FIXTURE(WorkerFixture,
                  "a proof runs with the builds, and if it fails the next variant is built") {
  static std::atomic<int> proofs = 0;
  const dispatch::Feature doubtful{.name = "a doubtful feature",
                                   .prove = [](const Context&, const Device&) {
                                     ++proofs;
                                     throw Error{"it is wrong"};
                                   }};
  const SuiteCall call{"transpose", {8, 8}};
  const dispatch::Variant& plain = dispatch::find_variant(call.contract.operation, "portable");
  const dispatch::Variant special{
      "special", plain.why_not,
      [](const dispatch::Problem& problem, dispatch::Planner& planner) {
        const auto& real = verify::find_contract("transpose").operation;
        dispatch::Plan plan = dispatch::find_variant(real, "portable").plan(problem, planner);
        plan.steps.at(0).defines.emplace_back("SPECIAL");
        return plan;
      },
      &doubtful};
  const std::array variants{&special, &plain};
  dispatch::Operation operation = call.contract.operation;
  operation.variants = variants;

  const Queue own = queue({.count = 0}, false);
  dispatch::PlanKey key = call.key(own);
  key.operation = &operation;
  dispatch::Prebuilder prebuilder{own};
  prebuilder.add(key);
  CHECK(proofs == 0);
  prebuilder.build({});
  CHECK(proofs == 1);
  CHECK(log.count("built weft/") == 2);
  CHECK(dispatch::PlanCache::of(own.context()).get(own, key)->variant == &plain);
  CHECK(log.count("built weft/") == 2);
}

TEST_CASE_FIXTURE(WorkerFixture, "a call that cannot be built throws, and is compiled once") {
  const SuiteCall call{"transpose", {8, 8}};
  const dispatch::Variant broken{"broken", dispatch::runs_anywhere,
                                 [](const dispatch::Problem& problem, dispatch::Planner& planner) {
                                   const auto& real = verify::find_contract("transpose").operation;
                                   dispatch::Plan plan =
                                       real.variants.back()->plan(problem, planner);
                                   plan.steps.at(0).defines.emplace_back("ulong", "nonsense");
                                   return plan;
                                 }};
  const Queue own = queue();
  dispatch::Prebuilder prebuilder{own};
  dispatch::PlanKey key = call.key(own);
  prebuilder.add(key);
  key.variant = &broken;
  prebuilder.add(key);
  CHECK_CONTAINS(error_of<BuildError>([&] { prebuilder.build({}); }), "nonsense");
  CHECK(log.count("failed to build weft/") == 1);
  CHECK(log.count("built weft/") == 1);

  key.problem.operands[1].type = Scalar::f64;
  CHECK_THROWS_AS(prebuilder.add(key), InvalidArgument);
}

}  // namespace weft::test
