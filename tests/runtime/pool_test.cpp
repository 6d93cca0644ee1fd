#include "runtime/queue.hpp"
#include "support/device.hpp"

namespace weft::test {

TEST_CASE("the pool gives a block again to its queue, while commands still use it") {
  Queue queue = make_queue();
  const Buffer<int> sums{queue.context(), 20};
  for (std::size_t round = 0; round < sums.size(); ++round) {
    const auto scratch = queue.allocate<int>(100'000 + round);
    queue.fill(scratch, static_cast<int>(round));
    queue.copy(scratch.slice(99'999, 1), sums.slice(round, 1));
  }
  CHECK(queue.download(sums) == counting<int>(20));

  const PoolStats stats = queue.context().pool_stats();
  CHECK(stats.misses == 1);
  CHECK(stats.hits == 19);
  CHECK(stats.used_bytes == 0);
  CHECK(stats.idle_bytes >= 400'000);
  CHECK(stats.peak_bytes < 452'000);
  queue.context().trim_pool();
  CHECK(queue.context().pool_stats().idle_bytes == 0);
}

TEST_CASE("a block goes to no other queue, and is retired if another has used it") {
  Queue first = make_queue();
  Queue second{first.context()};
  first.allocate<int>(1000);
  second.allocate<int>(1000);
  CHECK(first.context().pool_stats().hits == 0);

  first.context().trim_pool();
  second.fill(first.allocate<int>(1000), 1);
  CHECK(first.context().pool_stats().idle_bytes == 0);
}

TEST_CASE("the pool gives idle memory back to stay under its cap, and only then refuses") {
  constexpr std::size_t mib = 1 << 20;
  Queue queue{Context{select_device(), {.pool_bytes = 4 * mib}}};
  queue.allocate<char>(3 * mib);
  const auto held = queue.allocate<char>(2 * mib);
  CHECK(queue.context().pool_stats().idle_bytes == 0);
  CHECK_CONTAINS(error_of([&] { queue.allocate<char>(3 * mib); }), "3 MiB", "2 MiB of its 4 MiB",
                 "pool_bytes");
  CHECK(queue.allocate<char>(2 * mib).size() == 2 * mib);
  CHECK(queue.context().pool_stats().peak_bytes == 4 * mib);
}

TEST_CASE("a command that finds no memory is tried again without the idle blocks") {
  Queue queue = make_queue();
  const auto needs_room = [&](cl_event* event) {
    if (queue.context().pool_stats().idle_bytes > 0) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return clEnqueueMarkerWithWaitList(queue.native(), 0, nullptr, event);
  };
  const auto never_fits = [](cl_event*) { return CL_MEM_OBJECT_ALLOCATION_FAILURE; };
  const runtime::Label label = runtime::literal_label("a giant");
  queue.allocate<int>(1000);
  CHECK(queue.state()->submit(label, "clEnqueue", needs_room).native() != nullptr);
  CHECK_CONTAINS(
      error_of<DriverError>([&] { queue.state()->submit(label, "clEnqueue", never_fits); }),
      "out of memory", "a giant");
}

TEST_CASE("on a full GPU, the pool's idle blocks make room") {
  Queue queue = make_queue();
  const DeviceInfo& info = queue.device().info();
  SKIP_UNLESS(info.type == DeviceType::gpu && !info.shares_host_memory,
              "needs a GPU with its own memory");
  const std::size_t sixth = info.global_memory_bytes / 6;
  queue.fill(queue.allocate<char>(sixth), 0);
  std::vector<Buffer<char>> held;
  for (int i = 0; i < 11; ++i) queue.fill(held.emplace_back(queue.context(), sixth / 2), 1).wait();
  CHECK(queue.context().pool_stats().idle_bytes == 0);
  CHECK(queue.download(held.back().slice(sixth / 2 - 1, 1)).front() == 1);
}

}  // namespace weft::test
