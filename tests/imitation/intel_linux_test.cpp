#include "device/device.hpp"
#include "device/opencl.hpp"
#include "device/selection.hpp"
#include "imitation/fixture.hpp"

namespace weft::test {

TEST_CASE("Intel's GPUs have ocloc's names and the limits of their profiles") {
  for (const auto& [name, architecture] : {std::pair{"a770", "dg2"}, {"b580", "bmg"}}) {
    IMITATE(name);
    CHECK(gpu.info().architecture == architecture);
    check_matches_profile(gpu.all.front(), name);
  }
}

TEST_CASE("an Intel GPU that Weft does not know counts its sub-slices") {
  IMITATE("uhd630");
  CHECK(gpu.info().architecture.empty());
  CHECK(gpu.info().compute_units == 3);
}

TEST_CASE("an Arc A770 ranks below an RTX 4090") {
  IMITATE("a770");
  const DeviceInfo rtx4090{.type = DeviceType::gpu, .compute_units = 128, .clock_mhz = 2520};
  CHECK(device::is_stronger(rtx4090, gpu.info()));
}

TEST_CASE("the second of two Intel GPUs in a context has the program's kernels") {
  IMITATE("a770");
  REQUIRE(gpu.all.size() == 2);
  const Context context{gpu.all, {.cache = {.enabled = false}}};
  const Program program = context.build("kernel void k(global int* x) { *x = 7; }");
  REQUIRE(
      cl::Program{program.native(gpu.all.back()), true}.getInfo<CL_PROGRAM_KERNEL_NAMES>().empty());
  Queue second{context, gpu.all.back()};
  const auto x = second.upload(std::vector{0});
  second.launch(program.kernel("k"), Items{1}, x);
  CHECK(second.download(x).front() == 7);
}

TEST_CASE("a call of the suite builds for its own device, whatever the context's others are") {
  IMITATE("a770");
  auto unable = std::make_shared<device::DeviceState>(*gpu.all.front().state());
  unable->info.has_compiler = false;
  const Context context{{Device{unable}, gpu.all.back()}, {.cache = {.enabled = false}}};
  CHECK_THROWS(context.build("kernel void k(global int* x) { *x = 7; }"));
  Queue second{context, gpu.all.back()};
  const auto x = second.upload(std::vector{1.0F, 2.0F});
  add(second, x, x, x);
  CHECK(second.download(x) == std::vector{2.0F, 4.0F});
}

}  // namespace weft::test
