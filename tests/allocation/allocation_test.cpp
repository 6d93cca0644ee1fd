// A program of its own, because it replaces operator new.
#include <cstdlib>
#include <new>

#include <weft/ops/evaluate.hpp>
#include <weft/ops/gemm.hpp>
#include <weft/ops/reduce.hpp>

#include "device/opencl.hpp"
#include "program/loop_limit.hpp"
#include "support/device.hpp"

namespace {
thread_local std::size_t allocations = 0;
}

void* operator new(std::size_t bytes) {
  ++allocations;
  if (void* memory = std::malloc(bytes)) return memory;
  throw std::bad_alloc{};
}
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  return std::malloc(bytes);
}
void operator delete(void* memory) noexcept {
  std::free(memory);
}
void operator delete(void* memory, std::size_t) noexcept {
  std::free(memory);
}

namespace weft::test {
namespace {

/// The allocations of this thread in ten calls, after a first one.
template <class Call>
std::size_t allocations_of(const Call& call) {
  call();
  const std::size_t before = allocations;
  for (int i = 0; i < 10; ++i) call();
  return allocations - before;
}

}  // namespace

TEST_CASE("launches, repeated suite calls and replays allocate nothing") {
  Queue queue = make_queue();
  const Kernel kernel = queue.context()
                            .build(
                                "kernel void a_kernel_with_a_long_name(global float* x, float y, "
                                "local int* z) { *x = y; }")
                            .kernel("a_kernel_with_a_long_name");
  const auto a = queue.upload(std::vector<float>(64 * 64, 1));
  const Buffer<float> c{queue.context(), a.size()};
  const auto launch = [&] { queue.launch(kernel, AtLeast{100}, c, 2.0, Local<int>{4}); };
  launch();
  const auto raw_launch = [&] {
    const std::size_t size = 1;
    clEnqueueNDRangeKernel(queue.native(), kernel.native(), 1, nullptr, &size, &size, 0, nullptr,
                           nullptr);
  };
  SKIP_UNLESS(allocations_of(raw_launch) == 0, "the driver's own launches use operator new");

  REQUIRE(allocations_of([&] { queue.download(c); }) >= 10);
  CHECK(allocations_of(launch) == 0);
  const auto in_host = Buffer<float>::over(queue.context(), HostMemory<float>{1}, Access::write);
  CHECK(allocations_of([&] { queue.launch(kernel, AtLeast{100}, in_host, 2.0, Local<int>{4}); }) ==
        0);
  SKIP_UNLESS(!program::breaks_long_loops(queue.device()), "each call waits to check its loops");
  CHECK(allocations_of([&] {
          gemm(queue, {a, {64, 64}}, View{a, {64, 64}}.transposed(), {c, {64, 64}});
        }) == 0);

  const Expression kept = 2 * a + c;
  CHECK(allocations_of([&] { evaluate(queue, kept, c); }) == 0);
  // Enough elements to need scratch and a second launch.
  const View many = View{a}.broadcast({64, a.size()});
  const View sum = c.slice(0, 1);
  CHECK(allocations_of([&] { reduce(queue, many, sum); }) == 0);

  const Graph graph = queue.record([&] {
    const Buffer<float> temporary = queue.allocate<float>(a.size());
    queue.fill(temporary, 3);
    launch();
    evaluate(queue, kept + temporary, c);
    queue.copy(c, temporary);
    reduce(queue, many * temporary, sum);
  });
  CHECK(allocations_of([&] { queue.replay(graph); }) == 0);
}

}  // namespace weft::test
