// A plain program's builds. The reference is always that program without Weft.
#include "base/shared_library.hpp"
#include "device/loader.hpp"
#include "device/opencl.hpp"
#include "fixture.hpp"

namespace weft::test {
namespace {

constexpr const char* stepping_source = R"(#include "step.h"
typedef float real;
__attribute__((reqd_work_group_size(4, 1, 1))) kernel void step_on(global real* restrict values) {
  values[get_global_id(0)] += STEP;
})";

struct SourceBench : Bench {
  SourceBench() {
    write("main.cl", stepping_source);
    write("inc/step.h", "#warning stepping\n#define STEP 1\n");
  }

  std::vector<std::string> command = plain({"build", "main.cl", "-Iinc -cl-kernel-arg-info"});

  /// PoCL's logs name a temporary file.
  static std::string steadied(std::string text) {
    constexpr std::string_view name = "tempfile";
    for (std::size_t at = 0; (at = text.find(name, at)) != std::string::npos; at += name.size())
      text.erase(at + name.size(), text.find_first_of(":/", at) - at - name.size());
    return text;
  }

  /// Gives the output, which is the same alone, at a miss and at a hit.
  std::string check_unnoticed(const std::string& cold, const std::string& warm) const {
    const ScopedEnvironment whole_logs{"CUDA_CACHE_DISABLE", "1"};
    const Outcome miss = exec(command);
    const Outcome hit = exec(command);
    const Outcome alone = run_here(command);
    REQUIRE(alone.status == 0);
    CHECK(miss.status == 0);
    CHECK(hit.status == 0);
    CHECK(steadied(miss.out) == steadied(alone.out));
    CHECK(steadied(hit.out) == steadied(alone.out));
    CHECK_CONTAINS(miss.err, cold);
    CHECK_CONTAINS(hit.err, warm);
    CHECK(hit.err.find("compiled") == std::string::npos);
    return alone.out;
  }

  /// The first of the last run's, since the program goes on to build its own binary.
  BuildRecord last_source_record() const {
    std::vector<BuildRecord> all = records();
    std::erase_if(all, [](const BuildRecord& record) { return record.name == "<binary>"; });
    REQUIRE_FALSE(all.empty());
    return all.back();
  }

  void check_uncached(const std::string& reason) const {
    CHECK(exec(command).status == 0);
    const BuildRecord record = last_source_record();
    CHECK(record.ok);
    CHECK(record.cache == CacheResult::off);
    REQUIRE(record.notes.size() == 1);
    CHECK_CONTAINS(record.notes.front(), reason);
  }
};

}  // namespace

TEST_CASE("a hit answers as the driver's build did, and an edited header is a miss") {
  const SourceBench bench;
  CHECK_CONTAINS(bench.check_unnoticed("compiled", "from the cache"), "result: 2 3 4 5",
                 "CL_KERNEL_ARG_NAME: values", "stepping", "called back: 1");

  const std::vector<BuildRecord> earlier = bench.records();
  bench.write("inc/step.h", "#define STEP 5\n");
  CHECK_CONTAINS(bench.exec(bench.command).out, "result: 6 7 8 9");
  CHECK(explain_miss(bench.last_source_record(), earlier).reason == "header step.h changed");
}

TEST_CASE("a program is built again with other options, as far as its driver allows") {
  SourceBench bench;
  bench.write("inc/step.h", "#ifdef AGAIN\n#define STEP 2\n#else\n#define STEP 1\n#endif\n");
  bench.command[1] = "rebuild";
  CHECK_CONTAINS(bench.check_unnoticed("2 compiled", "from the cache"), "result: 3 4 5 6");
}

TEST_CASE("a program for several devices is cached, whichever of them it is built for") {
  SourceBench bench;
  bench.environment.emplace_back("POCL_DEVICES=pthread basic");
  for (const char* mode : {"build", "first", "each"}) {
    CAPTURE(mode);
    bench.command[1] = mode;
    CHECK_CONTAINS(bench.check_unnoticed("weft: ", "from the cache"), "result: 2 3 4 5");
  }
}

TEST_CASE("compilations and their link are cached, each by itself") {
  SourceBench bench;
  bench.write("main.cl",
              "#include <step.h>\nfloat scaled(float);\n"
              "kernel void step_on(global float* x) {\n"
              "  x[get_global_id(0)] = scaled(x[get_global_id(0)]) + STEP;\n}");
  bench.command[1] = "link";
  CHECK_CONTAINS(bench.check_unnoticed("3 compiled", "3 from the cache"), "result: 11 21 31 41");

  bench.write("inc/step.h", "#define STEP 2\n");
  const Outcome edited = bench.exec(bench.command);
  CHECK_CONTAINS(edited.out, "result: 12 22 32 42");
  CHECK_CONTAINS(edited.err, "1 from the cache, 2 compiled");
}

TEST_CASE("an error is the driver's own for the program, and at its line in the log") {
  const SourceBench bench;
  bench.write("inc/step.h", "#define STEP oops\nint broken = missing;\n");
  const Outcome outcome = bench.exec(bench.command);
  CHECK(SourceBench::steadied(outcome.out) ==
        SourceBench::steadied(bench.run_here(bench.command).out));
  CHECK_CONTAINS(outcome.err, "1 failed");
  CHECK_CONTAINS(bench.run_here({built_program("weft"), "log", "step.h"}).out, "plain_opencl",
                 "inc/step.h:2:", "int broken = missing;", "<step_on>:4:", "+= STEP;");
}

TEST_CASE("what the key may not cover goes to the driver, and the record says why") {
  SourceBench bench;
  SUBCASE("the time") {
    bench.write("inc/step.h", "#define STEP sizeof(__TIME__)\n");
    bench.check_uncached("__TIME__");
  }
  SUBCASE("a header in the working folder too") {
    bench.write("step.h", "#define STEP 3\n");
    bench.check_uncached("two headers 'step.h'");
  }
  SUBCASE("a folder that only the driver is told of") {
    SKIP_UNLESS(select_device().info().platform.name.starts_with("Portable"), "this is not PoCL");
    bench.write("main.cl",
                "#ifndef __CUDACC__\n#include <step.h>\n#endif\n"
                "kernel void step_on(global float* x) { *x = STEP; }");
    bench.command.back() = "";
    bench.environment.emplace_back("POCL_EXTRA_BUILD_FLAGS=-Iinc");
    bench.check_uncached("POCL_EXTRA_BUILD_FLAGS");
  }
}

TEST_CASE("a missing header in a branch that the driver passes over does no harm") {
  const SourceBench bench;
  bench.write("inc/step.h", "#ifdef __CUDACC__\n#include <cuda.h>\n#endif\n#define STEP 1\n");
  CHECK_CONTAINS(bench.exec(bench.command).err, "compiled");
  CHECK_CONTAINS(bench.exec(bench.command).err, "from the cache");
}

TEST_CASE("OPENCL_LAYERS alone brings the layer in, and it says nothing") {
  SKIP_UNLESS(device::own_loader().takes_layers, "this loader takes no layers");
  SourceBench bench;
  bench.write("inc/step.h", "#define STEP 1\n");
  bench.environment.push_back("OPENCL_LAYERS=" + std::string{binary_dir() / "libweft_layer.so"});
  CHECK(bench.run_here(bench.command).err.empty());
  CHECK_CONTAINS(bench.run_here(bench.command).out, "result: 2 3 4 5");
  CHECK(bench.last_source_record().cache == CacheResult::hit);
}

TEST_CASE("a loader that ignores layers gets the layer as a driver") {
  SourceBench bench;
  // The system's own, which is made to look for another variable.
  std::string loader = read_text(device::own_loader().library);
  for (std::size_t at = 0; (at = loader.find("OPENCL_LAYERS", at)) != std::string::npos;)
    loader[at] = 'X';
  bench.write("loader/libOpenCL.so.1", loader);
  bench.environment.push_back("LD_LIBRARY_PATH=" + std::string{bench / "loader"} + ':' +
                              base::environment("LD_LIBRARY_PATH").value_or("/nowhere"));
  CHECK_CONTAINS(bench.check_unnoticed("compiled", "from the cache"), "result: 2 3 4 5");

  // Weft's own key holds the driver's library, which the patches must not hide.
  const std::vector<std::string> tool{built_program("weft"), "build", "main.cl", "-Iinc"};
  CHECK_CONTAINS(bench.exec(tool).err, "uses Weft itself");
  bench.run_here(tool);
  CHECK(bench.records().back().cache == CacheResult::hit);
}

TEST_CASE("a program that uses Weft is cached once, under its usual key") {
  const SourceBench bench;
  const std::vector<std::string> tool{built_program("weft"), "build", "main.cl", "-Iinc"};
  CHECK_CONTAINS(bench.exec(tool).err, "weft: the program uses Weft itself\n");
  bench.run_here(tool);
  const std::vector<BuildRecord> records = bench.records();
  REQUIRE(records.size() == 2);
  CHECK(records.back().cache == CacheResult::hit);
  CHECK(Cache{{.directory = bench / "cache"}}.size().entries == 1);
}

TEST_CASE("a trace has the builds and commands of every process, and its profiling stays hidden") {
  const SourceBench bench;
  std::vector<std::string> twice{"sh", "-c", R"("$@" && "$@")", "sh"};
  twice.insert(twice.end(), bench.command.begin(), bench.command.end());
  const Outcome outcome = bench.exec(twice, {"--trace", "trace.json", "--json"});
  CHECK_CONTAINS(outcome.err, R"("hits":1,"misses":1)");
  CHECK_CONTAINS(outcome.out, "CL_QUEUE_PROPERTIES: <0><0>", "profiling: -7");

  const std::string trace = read_text(bench / "trace.json");
  CHECK_CONTAINS(trace, R"("cache":"miss")", R"("cache":"hit")",
                 R"("name":"step_on","cat":"kernel")", R"("global":[4],"local":[4]})",
                 R"("name":"download")", R"("bytes":16})");
  CHECK(trace.find("untimed") == std::string::npos);
  CHECK(trace.ends_with("]}\n"));
}

}  // namespace weft::test
