#include <thread>

#include "support/device.hpp"

namespace weft::test {
namespace {

constexpr const char* launch_source = R"(
    kernel void count(global int* counts, int width, int height) {
      atomic_inc(counts + (get_global_id(2) * height + get_global_id(1)) * width + get_global_id(0));
    }
    kernel __attribute__((reqd_work_group_size(4, 2, 1))) void fixed(global uint* shape) {
      shape[0] = get_local_size(0); shape[1] = get_local_size(1); shape[2] = get_global_size(0);
    }
    kernel void set(global int* numbers, int index, int value) { numbers[index] = value; })";

struct LaunchFixture {
  Queue queue = make_queue();
  Program program = queue.context().build(launch_source);
};

}  // namespace

TEST_CASE_FIXTURE(LaunchFixture, "Items runs each work-item once and no other, at any size") {
  const Kernel kernel = program.kernel("count");
  for (const Items& items : {Items{1}, Items{512}, Items{10007}, Items{13, 7}, Items{5, 3, 11}}) {
    const std::size_t total = items[0] * items[1] * items[2];
    const auto counts = queue.upload(std::vector<int>(2 * total + 4096));
    queue.launch(kernel, items, counts, items[0], items[1]);
    std::vector<int> expected(counts.size());
    std::fill_n(expected.begin(), total, 1);
    CHECK(queue.download(counts) == expected);
  }
}

TEST_CASE_FIXTURE(LaunchFixture, "a grid of blocks runs their product, and an empty one nothing") {
  const Kernel kernel = program.kernel("count");
  const auto counts = queue.upload(std::vector<int>(12 * 4));
  queue.launch(kernel, Grid{3, 2}, Block{4, 2}, counts, 12, 4);
  CHECK(queue.launch(kernel, Grid{0}, Block{8}, counts, 12, 4).done());
  CHECK(queue.launch(kernel, Items{5, 0}, counts, 12, 4).done());
  CHECK(queue.launch(kernel, AtLeast{0}, Buffer<int>{}, 12, 4).done());
  CHECK(queue.download(counts) == std::vector<int>(12 * 4, 1));
}

TEST_CASE_FIXTURE(LaunchFixture, "reqd_work_group_size is honoured") {
  const Kernel kernel = program.kernel("fixed");
  const Buffer<unsigned> shape{queue.context(), 3};
  queue.launch(kernel, AtLeast{9, 3}, shape);
  CHECK(queue.download(shape) == std::vector<unsigned>{4, 2, 12});
  CHECK_CONTAINS(error_of([&] { queue.launch(kernel, Items{9, 2}, shape); }), "'fixed'", "4x2");
  CHECK_CONTAINS(error_of([&] { queue.launch(kernel, Grid{1}, Block{8}, shape); }), "'fixed'",
                 "4x2");
}

TEST_CASE_FIXTURE(LaunchFixture, "a block or range past a limit is refused with that limit") {
  const Kernel kernel = program.kernel("set");
  const std::size_t most = queue.device().info().max_group_items;
  const auto refusal = [&](const Geometry& geometry) {
    return error_of([&] { queue.launch(kernel, geometry, nullptr, 0, 0); });
  };
  CHECK_CONTAINS(refusal(GridBlock{Grid{1}, Block{most, 2}}), "'set'", std::to_string(most), "try");
  CHECK_CONTAINS(refusal(GridBlock{Grid{SIZE_MAX / 2}, Block{8}}), "'set'");
  CHECK_CONTAINS(error_of([] { return Items{-3}; }), "negative", "-3");
}

TEST_CASE_FIXTURE(LaunchFixture, "two threads launch one kernel with their own arguments") {
  const Kernel kernel = program.kernel("set");
  constexpr int count = 2000;
  const auto work = [&](const Buffer<int>& numbers, int sign) {
    Queue own{queue.context()};
    for (int i = 0; i < count; ++i) own.launch(kernel, Items{1}, numbers, i, sign * i);
  };
  const Buffer<int> up{queue.context(), count}, down{queue.context(), count};
  std::thread other{work, down, -1};
  work(up, 1);
  other.join();
  auto expected = counting<int>(count);
  CHECK(queue.download(up) == expected);
  for (int& number : expected) number = -number;
  CHECK(queue.download(down) == expected);
}

TEST_CASE("all of a device's local memory can be used, and a launch with more is refused") {
  Queue queue = make_queue();
  const std::size_t ints = queue.device().info().local_memory_bytes / sizeof(int);
  const Program program = queue.context().build(R"(
      void bounce(global int* x, volatile local int* tile) { tile[x[0]] = 7; x[1] = tile[x[0]]; }
      kernel void declared(global int* x) { local int tile[INTS]; bounce(x, tile); }
      kernel void passed(global int* x, local int* tile) { bounce(x, tile); })",
                                                {.defines = {{"INTS", ints}}});
  const auto x = queue.upload(std::vector{static_cast<int>(ints) - 1, 0});
  queue.launch(program.kernel("declared"), Items{1}, x);
  CHECK(queue.download(x)[1] == 7);

  const Kernel passed = program.kernel("passed");
  const std::size_t room = ints - (passed.limits().local_memory_bytes + 3) / 4;
  queue.launch(passed, Items{1}, queue.upload(std::vector{0, 0}), Local<int>{room}).wait();
  CHECK_CONTAINS(error_of([&] { queue.launch(passed, Items{1}, x, Local<int>{room + 1}); }),
                 "'passed'", "local memory", std::to_string(4 * ints));
}

TEST_CASE("a program may have no kernel") {
  const Program program = Context{select_device()}.build("int twice(int x) { return 2 * x; }");
  CHECK(program.signatures().empty());
  CHECK_CONTAINS(error_of([&] { program.kernel("twice"); }), "no kernels at all",
                 "marked 'kernel'");
}

TEST_CASE("a failed build throws with the compiler's log") {
  const Context context{select_device()};
  try {
    context.build({"kernel void k() {\n  misspelt = 1;\n}", "typo.cl"});
    FAIL("it built");
  } catch (const BuildError& error) {
    CHECK_CONTAINS(error.what(), "typo.cl:2:3", "misspelt");
    CHECK_CONTAINS(error.record().log, "misspelt");
  }
}

TEST_CASE("to_global in source gives the right answer or an error at its line") {
  Queue queue{Context{select_device()}};
  const Context& context = queue.context();
  // Neither a branch that is not compiled nor a function of the program's own is refused.
  context.build("#if 0\nto_global(p)\n#endif\nkernel void k(int to_local) {}");
  context.build(
      "int get_fence(int x) { return x; }\nkernel void k(global int* x) { *x = get_fence(1); }",
      {.flags = {"-cl-std=CL1.2"}});
  SKIP_UNLESS(queue.device().info().opencl.major >= 3, "needs OpenCL C 3.0");
  try {
    const Program program = context.build(R"(kernel void k(global int* is_global) {
        int own = 0;
        *is_global = to_global((int*)&own) != 0;
      })",
                                          {.flags = {"-cl-std=CL3.0"}});
    const auto answer = queue.upload(std::vector{7});
    queue.launch(program.kernel("k"), Items{1}, answer);
    CHECK(queue.download(answer)[0] == 0);
  } catch (const BuildError& error) {
    CHECK_CONTAINS(error.what(), ":3:", "to_global");
  }
}

TEST_CASE("a context of several devices builds for each, and shares its buffers") {
  std::vector<Device> several;
  for (const Platform& platform : platforms()) {
    if (platform.devices.size() > 1) several = platform.devices;
  }
  SKIP_UNLESS(!several.empty(),
              "no platform has two devices; the test 'several_devices' makes one");
  const Context context{several};
  for (const CacheResult expected : {CacheResult::miss, CacheResult::hit}) {
    const Program program = context.build(launch_source, {.defines = {{"SEVERAL"}}});
    CHECK(program.record().cache == expected);
    const Kernel kernel = program.kernel("set");
    Queue first{context}, second{context, several[1]};
    const auto numbers = first.upload(std::vector{0, 0});
    second.after({first.launch(kernel, Items{1}, numbers, 0, 5)})
        .launch(kernel, Items{1}, numbers, 1, 6);
    CHECK(second.download(numbers) == std::vector{5, 6});
  }
  CHECK_CONTAINS(error_of([&] { return Queue(Context{several[0]}, several[1]); }),
                 "not in this context");
  CHECK_CONTAINS(error_of([&] { return Context({several[0], several[0]}); }), "twice");
}

}  // namespace weft::test
