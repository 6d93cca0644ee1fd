// Drivers whose get_global_size wraps do so from 2^31. These tests move that limit within reach.
#include "device/device.hpp"
#include "support/device.hpp"

namespace weft::test {
namespace {

constexpr const char* size_kernels = R"(
    kernel void alone(global ulong* out) { if (get_global_id(0) == 0) *out = get_global_size(0); }
    kernel void together(global ulong* out) {
      barrier(CLK_GLOBAL_MEM_FENCE);
      if (get_global_id(0) == 0) *out = get_global_size(0);
    }
    kernel void by_groups(global ulong* out) {
      if (get_global_id(0) == 0) *out = get_num_groups(0) * get_local_size(0);
    })";

Device device_that_wraps_above(std::size_t size) {
  auto state = std::make_shared<device::DeviceState>(*select_device().state());
  state->quirks.max_shown_global_size = size;
  return Device{std::move(state)};
}

struct WrappingFixture {
  Queue queue{Context{device_that_wraps_above(1024)}};
  Program program = queue.context().build(size_kernels);
  Buffer<std::uint64_t> out{queue.context(), 1};

  std::uint64_t shown_size(const char* kernel, const Geometry& geometry) {
    queue.launch(program.kernel(kernel), geometry, out);
    return queue.download(out).front();
  }
};

}  // namespace

TEST_CASE_FIXTURE(WrappingFixture, "a launch whose get_global_size would wrap is refused") {
  CHECK_CONTAINS(error_of([&] { shown_size("together", Items{2048}); }), "'together'",
                 "2048 work-items", "get_global_size overflows", "get_num_groups");
  CHECK_CONTAINS(error_of([&] {
                   shown_size("alone", GridBlock{Grid{1, 65}, Block{1, 16}});
                 }),
                 "'alone'", "1x1040 work-items", "get_global_size overflows");
  CHECK(shown_size("together", Items{1024}) == 1024);
  CHECK(shown_size("by_groups", GridBlock{Grid{128}, Block{16}}) == 2048);
}

TEST_CASE_FIXTURE(WrappingFixture,
                  "a kernel that can have a remainder kernel runs as one, rather than wrap") {
  const std::array<Argument, 1> arguments{out};
  // A remainder kernel shows groups of one.
  CHECK(queue.plan(program.kernel("alone"), Items{1024}, arguments).local[0] > 1);
  CHECK(queue.plan(program.kernel("alone"), Items{2048}, arguments).local[0] == 1);
  CHECK(shown_size("alone", Items{2048}) == 2048);
}

}  // namespace weft::test
