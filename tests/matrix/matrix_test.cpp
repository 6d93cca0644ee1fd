// <weft/common/matrix.cl> on the real device. tests/emulation has the other back ends.
#include <weft/occupancy.hpp>
#include <weft/ops/gemm.hpp>

#include "device/device.hpp"
#include "matrix/tiles.hpp"
#include "program/matrix_unit.hpp"
#include "support/device.hpp"
#include "support/interposed.hpp"
#include "support/steps.hpp"
#include "verify/contract.hpp"

namespace weft::test {
namespace {

template <class T>
void check_tiles_on(Queue& queue, std::vector<Define> defines) {
  defines.emplace_back("TYPE", to_string(type_of<T>().scalar));
  const Kernel kernel = queue.context().build(tiles_source, {.defines = defines}).kernel("tiles");
  check_tiles<T>([&](TileCase& job) {
    const auto c = queue.upload(job.c);
    const auto d = queue.upload(job.d);
    queue.launch(kernel, Grid{1}, Block{kernel.limits().required_block.value()},
                 queue.upload(job.in), c, d, job.offset, job.pitch, job.order_of_a, job.order_of_b,
                 job.order_of_c, job.from_local);
    job.c = queue.download(c);
    job.d = queue.download(d);
  });
}

/// A kernel that tells its back end's width.
std::size_t lanes_on(const Context& context, const BuildOptions& options = {}) {
  const Program program = context.build(R"(
      #include <weft/common/matrix.cl>
      kernel WEFT_MATRIX_KERNEL(1) void k(global int* x) { *x = 1; })",
                                        options);
  return program.kernel("k").limits().required_block.value()[0];
}

/// The test's device, which says that it is a Radeon.
Device claiming_rdna3() {
  auto state = std::make_shared<device::DeviceState>(*select_device().state());
  state->info.architecture = "gfx1100";
  state->info.warp_width = 32;
  return Device{std::move(state)};
}

ContextOptions logging_to(std::string& log) {
  return {.cache = {.enabled = false},
          .log = {.level = LogLevel::info,
                  .sink = [&log](LogLevel, std::string_view line) { log.append(line) += '\n'; }}};
}

std::string_view unit_of(const DeviceInfo& device) {
  const program::MatrixUnit* unit = program::find_matrix_unit(device);
  return unit != nullptr ? unit->name : "none";
}

}  // namespace

TEST_CASE("tiles are right on the device's own back end, and on each other that it runs") {
  Queue queue = make_queue();
  check_tiles_on<Half>(queue, {});
  check_tiles_on<BFloat16>(queue, {});
  const std::string_view own = unit_of(queue.device().info());
  for (const std::string_view other : {"plain", "turing"}) {
    if (own == "none" || (other == "turing" && own != "ampere")) continue;
    INFO(other);
    check_tiles_on<Half>(queue, {{"WEFT_MATRIX_UNIT", other}});
    check_tiles_on<BFloat16>(queue, {{"WEFT_MATRIX_UNIT", other}});
  }
}

TEST_CASE("a kernel gets the device's matrix unit, unless that is turned off or another is named") {
  const program::MatrixUnit* unit = program::find_matrix_unit(select_device().info());
  SKIP_UNLESS(unit != nullptr && unit->lanes != 16, "the device has no matrix unit");
  CHECK(lanes_on(make_queue().context()) == unit->lanes);
  CHECK(lanes_on(make_queue().context(), {.flags = {"-DWEFT_MATRIX_UNIT=plain"}}) == 16);
  const ScopedEnvironment off{"WEFT_MATRIX_UNITS", "off"};
  CHECK(lanes_on(make_queue().context()) == 16);
}

TEST_CASE("a back end that does not exist is refused with those that do") {
  CHECK_CONTAINS(error_of<BuildError>([] {
                   lanes_on(make_queue().context(), {.defines = {{"WEFT_MATRIX_UNIT", "volta"}}});
                 }),
                 "must be plain, turing");
}

TEST_CASE("a unit that fails its trial run is dropped for kernels and for the suite") {
  SKIP_UNLESS(unit_of(select_device().info()) == "none", "the device has a unit of its own");
  std::string log;
  Queue queue{Context{claiming_rdna3(), logging_to(log)}};
  CHECK(lanes_on(queue.context()) == 16);
  CHECK_CONTAINS(log, "the matrix unit was dropped, because its trial run failed");

  const View ones{queue.upload(std::vector(32 * 32, Half{1.0F})), {32, 32}};
  const Buffer<float> c{queue.context(), 32 * 32};
  CHECK_CONTAINS(error_of([&] {
                   gemm(queue, ones, ones, {c, {32, 32}}, {.variant = "mma"});
                 }),
                 "'mma'", "trial run failed");
  gemm(queue, ones, ones, {c, {32, 32}});
  CHECK(queue.download(c) == std::vector(32 * 32, 32.0F));
}

TEST_CASE("WEFT_MATRIX_UNITS=off keeps a unit from its trial run") {
  SKIP_UNLESS(unit_of(select_device().info()) == "none", "the device has a unit of its own");
  const ScopedEnvironment off{"WEFT_MATRIX_UNITS", "off"};
  std::string log;
  CHECK(lanes_on(Context{claiming_rdna3(), logging_to(log)}) == 16);
  CHECK_CONTAINS(log, "turned off by WEFT_MATRIX_UNITS=off");
  CHECK(log.find("trial run") == std::string::npos);
}

TEST_CASE("the trial run passes a right unit, and finds wrong results") {
  const Queue queue = make_queue();
  const auto prove = [&] {
    program::prove_matrix_unit(queue.context(), queue.device(), {"plain", 16});
  };
  prove();
  const Interposed idle{
      "clEnqueueNDRangeKernel",
      +[](cl_command_queue own, cl_kernel, cl_uint, const std::size_t*, const std::size_t*,
          const std::size_t*, cl_uint count, const cl_event* after,
          cl_event* event) { return clEnqueueMarkerWithWaitList(own, count, after, event); }};
  CHECK_CONTAINS(error_of<Error>(prove), "entry 0, 0 of a product in f16 is 0.5");
}

TEST_CASE("each mma variant has smaller tiles for a planner with fewer registers") {
  const geometry::DeviceLimits limits = geometry::profile("rx7900xtx");
  DeviceInfo device = gpu_described_by(limits);
  device.architecture = "gfx1100";
  for (const char* name : {"gemm", "conv2d", "attention"}) {
    INFO(name);
    const verify::Contract& contract = verify::find_contract(name);
    const auto shape = contract.default_shape(device);
    const auto registers_within = [&](std::size_t most) {
      const Settings none;
      dispatch::Planner planner{device, limits, none};
      planner.max_registers = most;
      find_variant(contract.operation, "mma")
          .plan(contract.bench_case({shape, Scalar::f16}).problem, planner);
      return planner.tiling_registers;
    };
    const std::size_t usual = registers_within(256);
    CHECK(usual > 128);
    CHECK(registers_within(usual - 1) < usual);
  }
}

TEST_CASE("a device's matrix unit follows from what its driver says") {
  const auto nvidia = [](int major, int minor) {
    return unit_of({.inline_ptx = true, .compute_capability = {major, minor}});
  };
  CHECK(nvidia(7, 0) == "none");
  CHECK(nvidia(7, 5) == "turing");
  CHECK(nvidia(12, 1) == "ampere");
  const auto amd = [](const char* target, std::size_t wave) {
    return unit_of({.architecture = target, .warp_width = wave});
  };
  CHECK(amd("gfx906", 64) == "none");
  CHECK(amd("gfx90a", 64) == "cdna2");
  CHECK(amd("gfx950", 64) == "cdna");
  CHECK(amd("gfx1030", 32) == "none");
  CHECK(amd("gfx1151", 32) == "rdna3");
  CHECK(amd("gfx1100", 64) == "none");
  CHECK(amd("gfx1200", 32) == "rdna4");
  const std::vector<std::string> dpas{"cl_intel_subgroup_matrix_multiply_accumulate"};
  CHECK(unit_of({.sub_group_sizes = {8, 16, 32}}) == "none");
  CHECK(unit_of({.sub_group_sizes = {8, 16, 32}, .extensions = dpas}) == "xmx8");
  CHECK(unit_of({.sub_group_sizes = {16, 32}, .extensions = dpas}) == "xmx16");
}

}  // namespace weft::test
