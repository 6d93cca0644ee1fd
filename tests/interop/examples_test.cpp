// The examples in C, in Python and under MPI.
#include <algorithm>
#include <map>

#include <fmt/core.h>
#include <weft/cache.hpp>

#include "base/text.hpp"
#include "interop/application.hpp"

namespace weft::test {

TEST_CASE("the C example runs") {
  const ScopedEnvironment cache{"WEFT_CACHE", "off"};
  const Outcome outcome =
      run({built_program(base::is_windows ? "shared/example_from_c" : "tests/example_from_c")});
  CHECK_MESSAGE(outcome.status == 0, outcome.err);
  CHECK(outcome.out == "c was at a distance of 9.5, and is now 7.5 0 0 21" + line_end);
}

TEST_CASE("the Python example agrees with NumPy") {
  SKIP_UNLESS(!base::is_windows, "it needs the host's Python");
  SKIP_UNLESS(!is_sanitized, "Python cannot load a library that was built with sanitizers");
  const std::vector<std::string> pythons{"/usr/bin/python3", "python3"};
  const auto python = std::ranges::find_if(pythons, [](const std::string& candidate) {
    return run({candidate, "-c", "import numpy; int | str"}).status == 0;
  });
  SKIP_UNLESS(python != pythons.end(), "there is no Python 3.10 or later with NumPy");
  const ScopedEnvironment cache{"WEFT_CACHE", "off"};
  const Outcome outcome = run(
      {*python, source_dir() / "tests/interop/from_python.py", binary_dir() / "shared/libweft.so"});
  CHECK_MESSAGE(outcome.status == 0, outcome.err);
  CHECK_CONTAINS(outcome.out, "agree with NumPy", "weft_gemm: there is no option 'alfa'");
}

TEST_CASE("four MPI ranks share one cache, and each program is compiled once") {
  const std::string example = binary_dir() / "tests/example_mpi";
  SKIP_UNLESS(std::filesystem::exists(example) &&
                  run({"mpirun", "--version"}).out.find("Open MPI") != std::string::npos,
              "Open MPI is not installed");
  const TempDir cache;
  std::vector<std::string> command{"env", "WEFT_CACHE_DIR=" + cache.path().string()};
  const char* const words =
      // MPI never frees all its memory.
      "LSAN_OPTIONS=detect_leaks=0 "
      // hwloc's plug-ins would look for X servers and start every OpenCL driver.
      "HWLOC_PLUGINS_PATH=/dev/null "
      "mpirun -n 4 --host localhost:4 --oversubscribe --bind-to none --allow-run-as-root "
      "--timeout 300 --mca mpi_yield_when_idle 1 "
      // No other machine and no fabric: the loopback to start, and then shared memory.
      "--mca plm isolated --mca oob_tcp_if_include lo --mca pml ob1 --mca btl self,vader "
      "--mca btl_vader_single_copy_mechanism none";
  for (const std::string_view word : base::split(words, ' ')) command.emplace_back(word);
  command.push_back(example);
  const ScopedEnvironment two_devices{"POCL_DEVICES", "pthread pthread"};
  const Outcome outcome = run(command);
  REQUIRE_MESSAGE(outcome.status == 0, outcome.out, outcome.err);
  CHECK_CONTAINS(outcome.out, "48000 of 48000 cells are right on 4 ranks");

  const std::string first = "local rank 0 takes device 0 of ";
  REQUIRE(outcome.out.find(first) != std::string::npos);
  const int devices = std::stoi(outcome.out.substr(outcome.out.find(first) + first.size()));
  for (int rank = 1; rank < 4; ++rank) {
    CHECK_CONTAINS(outcome.out,
                   fmt::format("local rank {} takes device {} ", rank, rank % devices));
  }

  // An operation may need more than one program on a device.
  std::map<std::string, std::map<CacheResult, int>> builds;
  for (const BuildRecord& record : BuildLog{{.directory = cache.path()}}.read()) {
    ++builds[record.name + ' ' + record.key][record.cache];
  }
  CHECK(builds.size() >= 2);
  for (auto& program : builds) {
    INFO(program.first);
    CHECK(program.second[CacheResult::miss] == 1);
    CHECK(program.second[CacheResult::hit] == 3);
  }
}

}  // namespace weft::test
