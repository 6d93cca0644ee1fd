// A small kernel and the plain C calls for it: the peer of Weft's launches and builds.
#pragma once

#include <CL/cl.h>

#include <algorithm>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "device_data.hpp"

namespace peers {

constexpr const char* small_add_source = R"(
kernel void add(global const float* a, global const float* b, global float* c, uint count) {
  const size_t i = get_global_id(0);
  if (i < count) c[i] = a[i] + b[i];
})";

/// One group's worth, so that the device's share of a launch is as small as it can be.
constexpr cl_uint small_add_count = 32;

using RawKernel = std::shared_ptr<std::remove_pointer_t<cl_kernel>>;

inline RawKernel create_small_add(cl_program program) {
  cl_int status = CL_SUCCESS;
  cl_kernel kernel = clCreateKernel(program, "add", &status);
  require_success("clCreateKernel", status);
  return {kernel, clReleaseKernel};
}

inline std::vector<unsigned char> binary_of(cl_program program) {
  std::size_t size = 0;
  require_success("clGetProgramInfo",
                  clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr));
  std::vector<unsigned char> binary(size);
  unsigned char* bytes = binary.data();
  require_success("clGetProgramInfo",
                  clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr));
  return binary;
}

template <class Handle, class List>
std::string index_among(Handle handle, const List& list) {
  std::vector<Handle> all(64);
  require_success("listing platforms and devices", list(64, all.data(), nullptr));
  return std::to_string(std::ranges::find(all, handle) - all.begin());
}

/// The indices of a device's platform, and of the device in that, in OpenCL's own order.
inline std::pair<std::string, std::string> raw_indices(cl_device_id device) {
  cl_platform_id platform = nullptr;
  require_success("clGetDeviceInfo", clGetDeviceInfo(device, CL_DEVICE_PLATFORM,
                                                     sizeof(cl_platform_id), &platform, nullptr));
  const auto list_devices = [&](cl_uint size, cl_device_id* devices, cl_uint* count) {
    return clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, size, devices, count);
  };
  return {index_among(platform, clGetPlatformIDs), index_among(device, list_devices)};
}

/// The kernel's buffers and their handles, fetched once so that a launch makes no call to Weft.
struct SmallAdd {
  DeviceData data;
  cl_command_queue queue;
  cl_mem a = data.a.native();
  cl_mem b = data.b.native();
  cl_mem c = data.c.native();

  explicit SmallAdd(weft::Queue& queue)
      : data{queue, small_add_count, small_add_count, small_add_count}, queue{queue.native()} {}

  void enqueue(cl_kernel kernel, cl_event* event = nullptr) const {
    const std::size_t items = small_add_count;
    require_success("clSetKernelArg", clSetKernelArg(kernel, 0, sizeof(cl_mem), &a));
    require_success("clSetKernelArg", clSetKernelArg(kernel, 1, sizeof(cl_mem), &b));
    require_success("clSetKernelArg", clSetKernelArg(kernel, 2, sizeof(cl_mem), &c));
    require_success("clSetKernelArg", clSetKernelArg(kernel, 3, sizeof(cl_uint), &small_add_count));
    require_success(
        "clEnqueueNDRangeKernel",
        clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &items, 0, nullptr, event));
  }
};

}  // namespace peers
