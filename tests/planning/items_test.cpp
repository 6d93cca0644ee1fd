#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include <weft/weft.hpp>

#include "support/support.hpp"

namespace weft::test {
namespace {

constexpr const char* kernels = R"(
  size_t cell(size_t width, size_t height) {
    return (get_global_id(2) * height + get_global_id(1)) * width + get_global_id(0);
  }

  kernel void count(global uint* visits, ulong width, ulong height) {
    atomic_inc(visits + cell(width, height));
  }

  // A macro, since PoCL 7.1 fails on some of these unless the dimension is a constant.
  #define AGREES(d, size, group) (get_global_size(d) == size && get_global_offset(d) == 0 && \
      get_local_size(d) == group && get_num_groups(d) * group == size && \
      get_group_id(d) == get_global_id(d) / group && get_local_id(d) == get_global_id(d) % group)

  // Adds 1 for a visit, and 256 if the work-item functions disagree with one launch of `size`.
  void inspect_launch(global uint* visits, ulong4 size, ulong4 group) {
    const bool right =
        AGREES(0, size.x, group.x) && AGREES(1, size.y, group.y) && AGREES(2, size.z, group.z);
    atomic_add(visits + cell(size.x, size.y), right ? 1 : 257);
  }

  kernel void inspect(global uint* visits, ulong4 size, ulong4 group) {
    inspect_launch(visits, size, group);
  }

  kernel void inspect_together(global uint* visits, ulong4 size, ulong4 group) {
    barrier(CLK_GLOBAL_MEM_FENCE);
    inspect_launch(visits, size, group);
  }

  // Counts the work-items from `first` on, and adds up how far past it they are.
  kernel void count_last(global uint* found, ulong first) {
    if (get_global_id(0) < first) return;
    atomic_inc(found);
    atomic_add(found + 1, (uint)(get_global_id(0) - first));
  }

  kernel void report_size(global ulong* size) {
    if (get_global_id(0) == 0) *size = get_global_size(0);
  })";

struct Launcher {
  Context context{select_device()};
  Queue queue{context, {.profiling = true}};
  Program program = context.build(kernels);
};

/// One for all the tests, as the driver compiles slowly.
Launcher& launcher() {
  static auto* const shared = new Launcher;
  return *shared;
}

/// Zeros for each item of a range, and as many again to catch work-items beyond it.
Buffer<std::uint32_t> blank_visits(Queue& queue, const Items& items) {
  return queue.upload(std::vector<std::uint32_t>(2 * items[0] * items[1] * items[2]));
}

bool visited_once(Queue& queue, const Buffer<std::uint32_t>& visits) {
  std::vector<std::uint32_t> expected(visits.size() / 2, 1);
  expected.resize(visits.size());
  return queue.download(visits) == expected;
}

/// Runs one of the inspecting kernels, tells it the groups that `plan` reports, and gives the plan.
NDRange inspect(const Kernel& kernel, const Items& items) {
  Queue& queue = launcher().queue;
  const auto visits = blank_visits(queue, items);
  const std::array<std::uint64_t, 4> size{items[0], items[1], items[2]};
  std::array<std::uint64_t, 4> group{};
  const Type ulong4 = parse_type("ulong4").value();
  const std::array<Argument, 3> arguments{visits, RawValue{ulong4, size.data()},
                                          RawValue{ulong4, group.data()}};
  const NDRange range = queue.plan(kernel, items, arguments);
  std::ranges::copy(range.local.sizes, group.begin());
  queue.launch_with(kernel, items, arguments);
  CAPTURE(to_string(items));
  CHECK(range.global == items);
  CHECK(visited_once(queue, visits));
  return range;
}

}  // namespace

TEST_CASE("Items visits each item once and no other, at awkward sizes in one to three dimensions") {
  Queue& queue = launcher().queue;
  const Kernel count = launcher().program.kernel("count");
  for (const Items& items : {Items{1}, Items{509}, Items{1000003}, Items{4099, 263},
                             Items{3, 70001}, Items{4099, 11, 13}}) {
    CAPTURE(to_string(items));
    const auto visits = blank_visits(queue, items);
    queue.launch(count, items, visits, items[0], items[1]);
    CHECK(visited_once(queue, visits));
  }
}

TEST_CASE("one event stands for all the pieces, on an out-of-order queue too") {
  const Context& context = launcher().context;
  const bool out_of_order = context.devices().front().info().has_out_of_order_queues;
  Queue queue{context, {.profiling = true, .out_of_order = out_of_order}};
  const Kernel count = launcher().program.kernel("count");
  const Items items{1000003};
  const auto visits = blank_visits(queue, items);
  const std::array<Argument, 3> arguments{visits, items[0], items[1]};
  REQUIRE(queue.plan(count, items, arguments).launches == 2);

  const Event whole = queue.launch_with(count, items, arguments);
  whole.wait();
  CHECK(visited_once(launcher().queue, visits));
  // The last piece has a ten-thousandth of the work.
  const Event last_alone = Event::retain(whole.native());
  CHECK(whole.timing().milliseconds() > last_alone.timing().milliseconds());
}

TEST_CASE("a kernel that reads its sizes and groups sees one launch, though it runs in pieces") {
  const Kernel kernel = launcher().program.kernel("inspect");
  for (const Items& items : {Items{1000003}, Items{4099, 1031}, Items{4099, 19, 17}}) {
    const NDRange range = inspect(kernel, items);
    if (items.dimensions < 3) CHECK(range.launches > 1);
  }
  CHECK(inspect(kernel, Items{1 << 20}).launches == 1);
}

TEST_CASE("a kernel with a barrier gets one launch, in the best group that divides") {
  const NDRange range = inspect(launcher().program.kernel("inspect_together"), Items{5 * 200003});
  CHECK(range.launches == 1);
  CHECK(range.local[0] == 5);
}

TEST_CASE("the last piece of a long range compares its ids and sizes with constants rightly") {
  Queue queue{Context{select_device()}};
  const Program program = queue.context().build(R"(
    kernel void by_size(global uchar* right) { right[get_global_id(0)] = get_global_size(0) == 1000003; }
    kernel void by_id(global uchar* late) { late[get_global_id(0)] = get_global_id(0) >= 1000000; })");
  const auto count_of = [&](const char* name) {
    const auto flags = queue.upload(std::vector<std::uint8_t>(1'000'003));
    queue.launch(program.kernel(name), Items{flags.size()}, flags);
    return std::ranges::count(queue.download(flags), 1);
  };
  CHECK(count_of("by_size") == 1'000'003);
  CHECK(count_of("by_id") == 3);
}

TEST_CASE("a kernel whose remainder kernel does not compile runs in one launch") {
  Queue& queue = launcher().queue;
  const Kernel kernel = queue.context()
                            .build(R"(typedef uint weft_shown_id;
                                      kernel void k(global uint* visits) {
                                        visits[get_global_size(0) - 1 - get_global_id(0)] += 1;
                                      })")
                            .kernel("k");
  const auto visits = blank_visits(queue, Items{1000003});
  queue.launch(kernel, Items{1000003}, visits);
  CHECK(visited_once(queue, visits));
  CHECK(kernel.limits().awareness == geometry::Awareness::group);
}

TEST_CASE("a kernel sees one launch through a name or a macro that its text hides") {
  Queue& queue = launcher().queue;
  const auto size_seen = [&](const char* source, const BuildOptions& options) {
    const auto size = queue.upload(std::vector<std::uint32_t>{~0U});
    queue.launch(queue.context().build(source, options).kernel("k"), Items{1000003}, size);
    return queue.download(size)[0];
  };
  CHECK(size_seen(R"(uint côté(void) { return get_global_size(0); }
                     kernel void k(global uint* s) { atomic_min(s, c\u00f4t\u00e9()); })",
                  {}) == 1000003);

  SKIP_UNLESS(queue.device().info().platform.name == "Portable Computing Language",
              "needs PoCL, which takes flags from a variable");
  const ScopedEnvironment flags{"POCL_EXTRA_BUILD_FLAGS", "-DSIZE=get_global_size"};
  const Kernel kernel = queue.context()
                            .build("kernel void k(global uint* s) { s[get_global_id(0)] = 1; }")
                            .kernel("k");
  CHECK(kernel.limits().awareness == geometry::Awareness::group);
}

TEST_CASE("a range beyond 2^32 items reaches its last ones") {
  Queue& queue = launcher().queue;
  const DeviceInfo& info = queue.device().info();
  SKIP_UNLESS(info.address_bits == 64 && (info.type == DeviceType::gpu || long_form()),
              "needs a 64-bit GPU, or WEFT_TEST_LONG");
  const Kernel kernel = launcher().program.kernel("count_last");
  // The second is prime.
  for (const std::uint64_t items : {(1ULL << 32) + 4096, (1ULL << 32) + 15}) {
    const auto found = queue.upload(std::vector<std::uint32_t>(2));
    queue.launch(kernel, Items{items}, found, items - 5000);
    CHECK(queue.download(found) == std::vector<std::uint32_t>{5000, 5000 * 4999 / 2});
  }

  const auto size = queue.upload(std::vector<std::uint64_t>(1));
  queue.launch(launcher().program.kernel("report_size"), Items{(1ULL << 32) + 4096}, size);
  CHECK(queue.download(size)[0] == (1ULL << 32) + 4096);
}

}  // namespace weft::test
