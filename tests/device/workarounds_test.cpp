#include "device/workarounds.hpp"

#include "support/support.hpp"

namespace weft::test {

TEST_CASE("a group's fault is unavoidable only while its variable is unset and out of reach") {
  constexpr const char* variable = "POCL_WORK_GROUP_SPECIALIZATION";
  const ScopedEnvironment unset{variable, nullptr};
  const DeviceInfo pocl7{.type = DeviceType::cpu,
                         .platform = {"Portable Computing Language", "", "OpenCL 3.0 PoCL 7.1"}};
  device::DeviceState state;
  state.workarounds = device::find_quirks(pocl7.platform).find_workarounds(pocl7);
  CHECK_FALSE(device::has_unavoidable_fault(state, {1, 4}, true));

  state.workarounds.is_out_of_reach = true;
  CHECK(device::has_unavoidable_fault(state, {1, 4}, true));
  CHECK_FALSE(device::has_unavoidable_fault(state, {4, 1}, true));
  const ScopedEnvironment set{variable, "0"};
  CHECK_FALSE(device::has_unavoidable_fault(state, {1, 4}, true));
}

}  // namespace weft::test
