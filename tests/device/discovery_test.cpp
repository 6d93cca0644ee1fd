#include <weft/device.hpp>

#include "device/device.hpp"
#include "support/support.hpp"

namespace weft::test {

TEST_CASE("DeviceInfo agrees with the driver") {
  const Device device = select_device();
  const cl::Device raw{device.native(), true};
  const DeviceInfo& info = device.info();
  CHECK(raw.getInfo<CL_DEVICE_NAME>().starts_with(info.name));
  CHECK(info.max_group_items == raw.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>());
  CHECK(info.max_allocation_bytes == raw.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>());
  CHECK(info.slice_alignment_bytes * 8 == raw.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>());
  CHECK(info.opencl >= Version{1, 2});
  CHECK(Device::retain(device.native()) == device);
}

TEST_CASE("several threads may make a process's first call at once") {
  SKIP_UNLESS(!select_device().state()->quirks.is_simulator, "Oclgrind takes one thread at a time");
  for (int round = 0; round < (long_form() ? 100 : 5); ++round) {
    const Outcome outcome =
        run({binary_dir() / "tests/first_use", "select", "list", "c", "retain", "select", "c"});
    REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  }
}

// The loader reads its folder once in a process, so these ask the tool.

TEST_CASE("a driver that is registered twice shows its devices once") {
  const std::filesystem::path installed = "/etc/OpenCL/vendors/pocl.icd";
  SKIP_UNLESS(std::filesystem::exists(installed), "PoCL is not installed");
  const TempDir vendors;
  const ScopedEnvironment folder{"OCL_ICD_VENDORS", (vendors / "").c_str()};
  const ScopedEnvironment files{"OCL_ICD_FILENAMES", nullptr};
  const ScopedEnvironment any{"WEFT_DEVICE", nullptr};
  vendors.write("a.icd", read_text(installed));
  const Outcome once = run_tool({"devices"});
  vendors.write("b.icd", read_text(installed));
  const Outcome twice = run_tool({"devices"});
  CHECK_CONTAINS(once.out, "Portable Computing Language");
  CHECK(twice.out == once.out);
}

TEST_CASE("with no driver the tool says so, and exits with 3") {
  const TempDir vendors;
  const ScopedEnvironment folder{"OCL_ICD_VENDORS", (vendors / "").c_str()};
  const ScopedEnvironment files{"OCL_ICD_FILENAMES", nullptr};
  const Outcome outcome = run_tool({"devices", "--json"});
  CHECK(outcome.status == 3);
  CHECK(outcome.out == "[]\n");
  CHECK_CONTAINS(outcome.err, "no OpenCL device");
}

}  // namespace weft::test
