#include <algorithm>

#include "device/opencl.hpp"
#include "device/quirks.hpp"
#include "device/selection.hpp"
#include "support/support.hpp"

namespace weft::test {
namespace {

DeviceInfo described(const char* name, DeviceType type, const char* platform, std::size_t units,
                     bool shares_host_memory) {
  return {.name = name,
          .type = type,
          .platform = {.name = platform},
          .compute_units = units,
          .clock_mhz = 1500,
          .shares_host_memory = shares_host_memory};
}

/// The strongest first.
std::vector<DeviceInfo> workstation() {
  return {described("NVIDIA GeForce RTX 4090", DeviceType::gpu, "NVIDIA CUDA", 128, false),
          described("gfx1032", DeviceType::gpu, "AMD Accelerated Parallel Processing", 16, false),
          described("Iris Xe", DeviceType::gpu, "Intel(R) OpenCL Graphics", 96, true),
          described("pthread-skylake", DeviceType::cpu, "Portable Computing Language", 256, true),
          described("Simulator", DeviceType::cpu, "Oclgrind", 512, false)};
}

}  // namespace

TEST_CASE("devices are ranked the same in whatever order the drivers list them") {
  const auto expected = workstation();
  std::vector<std::size_t> order{0, 1, 2, 3, 4};
  do {
    auto ranked = order;
    std::ranges::stable_sort(ranked, device::is_stronger,
                             [&](std::size_t i) { return expected[i]; });
    CHECK(std::ranges::is_sorted(ranked));
  } while (std::ranges::next_permutation(order).found);
}

TEST_CASE("a GPU ranks last if another API stands behind it, or if it has no compiler") {
  const DeviceInfo integrated = workstation()[2];
  CHECK(device::is_stronger(integrated,
                            described("RTX 4090", DeviceType::gpu, "OpenCLOn12", 128, false)));
  DeviceInfo card = workstation()[0];
  card.has_compiler = false;
  CHECK(device::is_stronger(integrated, card));
}

TEST_CASE("a selector is a type, an index or part of a name") {
  const ScopedEnvironment unset{"WEFT_DEVICE", nullptr};
  const auto select = [](const char* selector) {
    return device::select_index(workstation(), selector);
  };
  CHECK(select("") == 0);
  CHECK(select("gpu") == 0);
  CHECK(select(" CPU ") == 3);
  CHECK(select("1") == 1);
  CHECK(select("4090") == 0);
  CHECK(select("amd") == 1);
  CHECK(select("iris XE") == 2);
  CHECK(select("pocl") == 3);
}

TEST_CASE("WEFT_DEVICE chooses only when the program does not") {
  const ScopedEnvironment variable{"WEFT_DEVICE", "cpu"};
  CHECK(device::select_index(workstation(), "") == 3);
  CHECK(device::select_index(workstation(), "gpu") == 0);
}

TEST_CASE("a selector that matches nothing lists what there is") {
  const auto error = [](std::span<const DeviceInfo> devices, const char* selector) {
    return error_of<NoDeviceError>([&] { device::select_index(devices, selector); });
  };
  const auto all = workstation();
  CHECK_CONTAINS(error(all, "mali"), "'mali'", "0: NVIDIA GeForce RTX 4090 (gpu", "3: pthread");
  CHECK_CONTAINS(error(all, "5"), "'5'", "4: Simulator");
  CHECK_CONTAINS(error(std::span{all}.subspan(3), "gpu"), "'gpu'", "0: pthread");
  CHECK_CONTAINS(error({}, ""), "no OpenCL device", "weft doctor");
  const ScopedEnvironment variable{"WEFT_DEVICE", "typo"};
  CHECK_CONTAINS(error(all, ""), "'typo' (from WEFT_DEVICE)");
}

TEST_CASE("a driver's error names the call, the code in words and the task") {
  const auto error = [](cl_int status) {
    return error_of<DriverError>([&] { device::check(status, "clFinish", "baking a cake"); });
  };
  CHECK_CONTAINS(error(-4), "clFinish failed with CL_MEM_OBJECT_ALLOCATION_FAILURE",
                 "out of memory", "while baking a cake");
  CHECK_CONTAINS(error(-9999), "-9999");
}

TEST_CASE("only the variables that change a driver's code count") {
  const ScopedEnvironment flags{"POCL_EXTRA_BUILD_FLAGS", "-DX"};
  const ScopedEnvironment threads{"POCL_MAX_PTHREAD_COUNT", "1"};
  const auto pocl =
      device::code_environment(device::find_quirks({.name = "Portable Computing Language"}));
  CHECK(std::ranges::count(pocl, KeyPart{"environment POCL_EXTRA_BUILD_FLAGS", "-DX"}) == 1);
  CHECK(std::ranges::count(pocl, "environment POCL_MAX_PTHREAD_COUNT", &KeyPart::name) == 0);
  CHECK(device::code_environment(device::find_quirks({.name = "Some new vendor"})).empty());
}

}  // namespace weft::test
