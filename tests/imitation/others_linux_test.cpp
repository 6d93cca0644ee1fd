// Apple's, Qualcomm's and Arm's GPUs, and the embedded profile.
#include "imitation/fixture.hpp"
#include "spirv/modules.hpp"

namespace weft::test {
namespace {

constexpr const char* sets_seven = "kernel void k(global int* x) { *x = 7; }";

int result_of(const Context& context, const char* text) {
  Queue queue{context};
  const auto x = queue.upload(std::vector{0});
  queue.launch(context.build(text).kernel("k"), Items{1}, x);
  return queue.download(x).front();
}

}  // namespace

TEST_CASE("on Apple's driver rectangles move a row at a time") {
  IMITATE("m1");
  Queue queue = gpu.queue();
  const auto from = queue.upload(counting<int>(12));
  const auto to = queue.upload(std::vector<int>(9));
  queue.copy(Rect{from, {4, 3}, {{1, 0}, {2, 3}}}, Rect{to, {3, 3}, {{0, 0}, {2, 3}}});
  CHECK(queue.download(to) == std::vector{1, 2, 0, 5, 6, 0, 9, 10, 0});
}

TEST_CASE("on Apple's driver a constant array can be uploaded") {
  IMITATE("m1");
  Queue queue = gpu.queue();
  static constexpr std::array constants{5, 6};
  const auto buffer = queue.upload(counting<int>(4));
  queue.upload(constants, buffer.slice(1, 2));
  CHECK(queue.download(buffer) == std::vector{0, 5, 6, 3});
}

TEST_CASE("Adrenos differ by model, and those with an early compiler have no sub-groups") {
  {
    IMITATE("adreno660");
    CHECK(gpu.info().architecture == "adreno-660");
    CHECK_FALSE(gpu.info().has_sub_groups);
  }
  IMITATE("adreno730");
  CHECK(gpu.info().architecture == "adreno-730");
  CHECK(gpu.info().has_sub_groups);
}

TEST_CASE("the suite keeps within a Mali's kernels, which take smaller groups than the device") {
  IMITATE("mali");
  check_small_cases(gpu.queue(), "histogram");
}

TEST_CASE("without 64-bit integers, what needs them says so and the rest runs") {
  IMITATE("embedded-no-int64");
  Queue queue = gpu.queue();
  const Context context = queue.context();
  CHECK(result_of(context, sets_seven) == 7);
  CHECK_CONTAINS(error_of<BuildError>([&] { context.build("kernel void k(global long* x) {}"); }),
                 "Small GPU has no 64-bit integers", "cles_khr_int64");
  CHECK_CONTAINS(error_of<BuildError>([&] { context.build(Sketch{}.module()); }),
                 "lacks cles_khr_int64", "the capability Int64");
  const auto x = queue.upload(counting<float>(4));
  CHECK_CONTAINS(error_of([&] { add(queue, x, x, x); }), "Small GPU", "no 64-bit integers");
}

TEST_CASE("without a compiler, a bundle's programs run and others say why they cannot") {
  const TempDir folder;
  const CacheOptions maker{.directory = folder / "maker"};
  const CacheOptions user{.directory = folder / "user"};
  {
    IMITATE("embedded");
    CHECK(gpu.info().has_int64);
    Context{gpu.all.front(), {.cache = maker}}.build(sets_seven);
    Cache{maker}.export_bundle(folder / "kernels.bundle");
  }
  IMITATE("embedded-no-compiler");
  const Context context{gpu.all.front(), {.cache = user}};
  CHECK_CONTAINS(error_of<BuildError>([&] { context.build(sets_seven); }),
                 "Small GPU has no compiler", "import a bundle");
  Cache{user}.import_bundle(folder / "kernels.bundle");
  CHECK(result_of(context, sets_seven) == 7);
}

}  // namespace weft::test
