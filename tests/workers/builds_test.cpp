#include <weft/cache.hpp>
#include <weft/tunable_kernel.hpp>

#include "program/background.hpp"
#include "program/hopper_frontend.hpp"
#include "program/worker_program.hpp"
#include "workers/fixture.hpp"

namespace weft::test {
namespace {

void check_same_record(const BuildRecord& worker, const BuildRecord& own) {
  CHECK(worker.ok == own.ok);
  CHECK(worker.key == own.key);
  CHECK(worker.cache == own.cache);
  CHECK(worker.notes == own.notes);
  CHECK(worker.diagnostics == own.diagnostics);
  CHECK(worker.log.empty() == own.log.empty());
}

BuildRecord record_of_failure(const std::function<void()>& build) {
  try {
    build();
  } catch (const BuildError& error) {
    return error.record();
  }
  return {.ok = true};
}

}  // namespace

TEST_CASE_FIXTURE(WorkerFixture, "a worker builds each kind of input as this process does") {
  Queue own = queue({.count = 1}, false);
  const Context& context = own.context();
  const auto build_both = [&](const auto& input, const auto& options) {
    Program program = context.build_async(input, options).get();
    const Program here = context.build(input, options);
    check_same_record(program.record(), here.record());
    CHECK(program.signatures() == here.signatures());
    return program;
  };
  const auto run_on_two = [&](const Program& program, const char* kernel) {
    const auto x = own.upload(std::vector{2.F});
    own.launch(program.kernel(kernel), Grid{1}, Block{1}, x);
    return own.download(x).at(0);
  };

  const Source source{"typedef float real;\nkernel void add(global real* x) { *x += MORE; }"};
  CHECK(run_on_two(build_both(source, BuildOptions{.defines = {{"MORE", 3}}}), "add") == 5);
  const Source cuda{"__global__ void triple(float* x) { *x *= 3; }", "a.cu", Language::cuda};
  CHECK(run_on_two(build_both(cuda, BuildOptions{}), "triple") == 6);
  const Spirv module = Spirv::file(source_dir() / "spirv/power.spvasm");
  const SpirvOptions constants{.constants = {{0U, 3}, {"scale", 0.5}, {"negate", true}}};
  CHECK(run_on_two(build_both(module, constants), "power") == -4);

  const Source wrong{"kernel void k() {\n  oops;\n}", "wrong.cl"};
  const BuildRecord failure = record_of_failure([&] { context.build_async(wrong).get(); });
  check_same_record(failure, record_of_failure([&] { context.build(wrong); }));
  CHECK(failure.diagnostics.at(0).line == 2);
  CHECK_THROWS_AS(context.build_async(module, {.constants = {{"absent", 1}}}).get(),
                  InvalidArgument);

  // Without a marked instruction, the Hopper step fails on any driver.
  const auto build_for_hopper = [&] {
    program::build(context, program::HopperFrontend{filling_with(1), {}});
  };
  const BuildRecord here = record_of_failure(build_for_hopper);
  const program::Background background;
  CHECK_FALSE(here.ok);
  check_same_record(record_of_failure(build_for_hopper), here);
  CHECK(log.workers() >= 1);
}

TEST_CASE_FIXTURE(WorkerFixture,
                  "a worker's build is cached, and a hit or a lone build starts none") {
  const Program first = queue().context().build_async(filling_with(1)).get();
  CHECK(first.record().cache == CacheResult::miss);
  CHECK(log.workers() == 1);

  Queue later = queue();
  const Program again = later.context().build_async(filling_with(1)).get();
  CHECK(again.record().cache == CacheResult::hit);
  CHECK(filled_by(later, again) == 1);
  later.context().build(filling_with(2));
  CHECK(log.workers() == 1);
  CHECK(BuildLog{cache()}.read().size() == 3);
}

TEST_CASE_FIXTURE(WorkerFixture,
                  "a compiler that crashes or hangs fails one build, with a record") {
  SKIP_UNLESS(is_pocl() && shares_system_with_driver, "it takes a Clang that crashes on request");
  Queue own = queue({.count = 1});
  const PendingProgram crash = own.context().build_async(Source{crashing_source, "crash.cl"});
  const PendingProgram sound = own.context().build_async(filling_with(4));
  CHECK_CONTAINS(error_of<BuildError>([&] { crash.get(); }), "crash.cl",
                 "the driver's compiler ended on signal");
  CHECK(filled_by(own, sound.get()) == 4);

  // Clang would take years to expand this condition.
  std::string endless = "#define M0 +1\n";
  for (int i = 1; i <= 60; ++i) endless += fmt::format("#define M{0} M{1} M{1}\n", i, i - 1);
  const Queue impatient = queue({.count = 1, .timeout = std::chrono::milliseconds{200}});
  const auto hang = impatient.context().build_async(Source{endless + "#pragma unroll M60\n"});
  CHECK_CONTAINS(error_of<BuildError>([&] { hang.get(); }), "gave no answer within 0.2 s");
  CHECK(std::ranges::count(BuildLog{cache()}.read(), false, &BuildRecord::ok) == 2);
}

TEST_CASE("the tool builds the other files when the compiler crashes on one") {
  SKIP_UNLESS(is_pocl() && shares_system_with_driver, "it takes a Clang that crashes on request");
  const TempDir folder;
  const ScopedEnvironment workers{"WEFT_WORKERS", "2"};
  const Outcome outcome =
      run_tool({"build", folder.write("crash.cl", crashing_source), folder / "absent.cl",
                folder.write("b.cl", filling_with(1).text)});
  CHECK(outcome.status == 1);
  CHECK_CONTAINS(outcome.out, "crash.cl: failed", "absent.cl: failed", "b.cl: built");
  CHECK_CONTAINS(outcome.err, "the driver's compiler ended on signal");
}

TEST_CASE_FIXTURE(WorkerFixture, "with no workers, or none of this build, this process compiles") {
  const auto builds = [&](const WorkerOptions& workers) {
    Queue own = queue(workers, false);
    return filled_by(own, own.context().build_async(filling_with(1)).get()) == 1;
  };
  CHECK(builds({.count = 0}));
  CHECK(builds({.count = 1, .program = folder.write("weft-worker", "#!/bin/sh\n")}));
  CHECK(log.count("is not the absolute path of this Weft's weft-worker") == 1);
  {
    const ScopedEnvironment none{"WEFT_WORKERS", "0"};
    CHECK(builds({}));
  }
  const ScopedEnvironment nonsense{"WEFT_WORKERS", "many"};
  CHECK(builds({.count = 0}));
  CHECK(log.workers() == 0);
  const Queue own = queue({});
  program::parallel_builds(own.context(), own.device());
  CHECK(log.count("WEFT_WORKERS is 'many', but must be a whole number from 0") == 1);
}

TEST_CASE_FIXTURE(WorkerFixture, "a relative path never names the worker") {
  const base::Logger logger{log.options()};
  const std::filesystem::path found = program::find_worker_program({}, logger);
  CHECK(std::filesystem::equivalent(found, base::to_path(built_program("weft-worker"))));
  CHECK(program::find_worker_program(found, logger) == found);
  CHECK(program::find_worker_program(std::filesystem::relative(found), logger).empty());
}

TEST_CASE_FIXTURE(WorkerFixture, "a worker is replaced when the driver's variables change") {
  SKIP_UNLESS(is_pocl() && shares_system_with_driver, "it takes PoCL's variables");
  Queue own = queue({.count = 1});
  CHECK(filled_by(own, own.context().build_async(filling_with(1)).get()) == 1);
  const ScopedEnvironment setting{"POCL_A_SETTING", "1"};
  CHECK(own.context().build_async(filling_with(1)).get().record().cache == CacheResult::miss);
  CHECK(log.workers() == 2);
}

TEST_CASE_FIXTURE(WorkerFixture, "a search compiles its candidates side by side") {
  SKIP_UNLESS(is_pocl() && shares_system_with_driver, "it takes a Clang that crashes on request");
  Queue own = queue({.count = 3});
  const TunableKernel kernel{own.context(),
                             R"(
    #if MODE == 2
    #pragma clang __debug crash
    #endif
    kernel void fill(global int* x) { x[get_global_id(0)] = MODE == 3 ? 8 : 7; })",
                             "fill",
                             {.parameters = {{"MODE", {0, 1, 2, 3}}}}};
  const auto x = own.upload(std::vector(4, 0));
  const tuning::Result result = kernel.tune(own, Items{4}, {x}, {.exhaustive = true});
  std::map<std::int64_t, tuning::Outcome> outcomes;
  for (const tuning::Candidate& tried : result.candidates)
    outcomes[tried.settings.at("MODE")] = tried.outcome;
  using enum tuning::Outcome;
  CHECK(outcomes == decltype(outcomes){{0, timed}, {1, timed}, {2, not_built}, {3, wrong}});
}

}  // namespace weft::test
