// Lists the platforms and their devices.
#include <algorithm>

#include <fmt/core.h>

#include "device/device.hpp"
#include "device/selection.hpp"

namespace weft {
namespace device {
namespace {

/// Calls one of OpenCL's listing functions twice: for the count, then for the handles.
template <class Id, class List>
std::vector<Id> list_ids(cl_int none_found, std::string_view call, const List& list) {
  cl_uint count = 0;
  const cl_int status = list(0, nullptr, &count);
  if (status == none_found) return {};
  check(status, call, "looking for devices");
  std::vector<Id> ids(count);
  if (count > 0) check(list(count, ids.data(), nullptr), call, "looking for devices");
  return ids;
}

std::string why_unusable(const Device& device) {
  if (device.info().opencl < Version{1, 2}) return "is older than OpenCL 1.2";
  if (device.state()->handle.getInfo<CL_DEVICE_AVAILABLE>() == 0) return "is not available";
  return {};
}

/// One broken driver or device must not hide the others, so failures become `problem`.
Platform read_platform(cl_platform_id id) {
  Platform platform{.native = id};
  const auto list = [id](cl_uint size, cl_device_id* ids, cl_uint* count) {
    return clGetDeviceIDs(id, CL_DEVICE_TYPE_ALL, size, ids, count);
  };
  std::vector<cl_device_id> ids;
  try {
    platform.info = read_platform_info(cl::Platform{id});
    ids = list_ids<cl_device_id>(CL_DEVICE_NOT_FOUND, "clGetDeviceIDs", list);
  } catch (const DriverError& error) {
    platform.problem = error.what();
  }
  for (cl_device_id device_id : ids) {
    try {
      const Device device = Device::retain(device_id);
      if (const std::string why = why_unusable(device); !why.empty()) {
        platform.problem = fmt::format("{} {}", device.info().name, why);
      } else {
        platform.devices.push_back(device);
      }
    } catch (const DriverError& error) {
      platform.problem = error.what();
    }
  }
  return platform;
}

/// Two ICD files for one library give one handle twice; two copies of it give two alike.
bool is_same_driver(const Platform& a, const Platform& b) {
  const auto same_device = [](const Device& x, const Device& y) {
    return x.info().name == y.info().name && x.info().driver_version == y.info().driver_version;
  };
  return a.native == b.native || (a.info.name == b.info.name && a.info.version == b.info.version &&
                                  std::ranges::equal(a.devices, b.devices, same_device));
}

}  // namespace
}  // namespace device

std::vector<Platform> platforms() {
  device::check_not_forked();
  std::vector<Platform> found;
  for (cl_platform_id id : device::list_ids<cl_platform_id>(CL_PLATFORM_NOT_FOUND_KHR,
                                                            "clGetPlatformIDs", clGetPlatformIDs)) {
    Platform platform = device::read_platform(id);
    const auto is_twin = [&](const Platform& other) {
      return device::is_same_driver(platform, other);
    };
    if (std::ranges::none_of(found, is_twin)) found.push_back(std::move(platform));
  }
  return found;
}

std::vector<Device> devices() {
  std::vector<Device> found;
  for (const Platform& platform : platforms()) {
    found.insert(found.end(), platform.devices.begin(), platform.devices.end());
  }
  std::ranges::stable_sort(found, device::is_stronger, &Device::info);
  return found;
}

Device select_device(std::string_view selector) {
  const std::vector<Device> all = devices();
  std::vector<DeviceInfo> infos(all.size());
  std::ranges::transform(all, infos.begin(), &Device::info);
  return all[device::select_index(infos, selector)];
}

}  // namespace weft
