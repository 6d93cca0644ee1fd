// Timings need a quiet machine, so they run only when asked for:
//   test_cache --no-skip -tc='timing*'
#include <algorithm>

#include <fmt/core.h>

#include "cache/fixtures.hpp"
#include "program/driver.hpp"

namespace weft::test {
namespace {

/// What `action` gives is released after the clock has stopped.
double milliseconds_of(const auto& action) {
  const auto start = std::chrono::steady_clock::now();
  const auto result = action();
  return std::chrono::duration<double, std::milli>{std::chrono::steady_clock::now() - start}
      .count();
}

double median_of(std::vector<double> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

/// A file with `count` kernels, each in a header of its own.
std::filesystem::path write_program(const TempDir& folder, int count) {
  std::string main;
  for (int i = 0; i < count; ++i) {
    folder.write(fmt::format("k{}.h", i),
                 fmt::format("#pragma once\nkernel void k{0}(global float* a, float s) {{\n"
                             "  a[get_global_id(0)] = a[get_global_id(0)] * s + {0};\n}}\n",
                             i));
    main += fmt::format("#include \"k{}.h\"\n", i);
  }
  return folder.write("main.cl", main);
}

}  // namespace

TEST_CASE_FIXTURE(CacheFixture, "timing of a warm build" * doctest::skip()) {
  const ScopedEnvironment driver_cache{"POCL_CACHE_DIR", (folder / "driver").c_str()};
  const Context context{select_device(), {.cache = options}};
  const program::Target target{*runtime::core_of(context), context.devices().front()};

  store().save(key_of(0), {});
  int others = 0;
  for (const auto& [kernels, entries] : {std::pair{1, 10}, {10, 10}, {1, 10'000}, {10, 10'000}}) {
    for (; others < entries; ++others) overwrite(entry_path(key_of(others)), "filler");
    const auto file = write_program(folder, kernels);
    const auto build = [&] {
      // The Store that a context makes once is counted in every build.
      const cache::Store store{options, target.context.log};
      return context.build(Source::file(file));
    };
    const double first = milliseconds_of(build);
    const std::string binary = store().load(build().record().key).value().binary;
    const auto load = [&] { return program::load_binary(target, binary, {}); };

    std::vector<double> warm_times;
    std::vector<double> bare_times;
    for (int i = 0; i < 101; ++i) {
      warm_times.push_back(milliseconds_of(build));
      bare_times.push_back(milliseconds_of(load));
    }
    const double warm = median_of(warm_times);
    const double bare = median_of(bare_times);
    fmt::print(
        "{:2} kernels among {:5} entries: first {:7.2f} ms, warm {:.3f} ms, bare {:.3f} ms\n",
        kernels, Cache{options}.size().entries, first, warm, bare);
    CHECK(warm <= 1.25 * bare + 1);
  }
}

}  // namespace weft::test
