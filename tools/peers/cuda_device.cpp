#include "cuda_device.hpp"

#include <CL/cl_ext.h>

#include <array>

#include "shared_library.hpp"

namespace peers {

// The two number their devices differently, but agree on each one's UUID.
int cuda_ordinal(const weft::Device& device) {
  using Uuid = std::array<unsigned char, CL_UUID_SIZE_KHR>;
  if (!device.info().inline_ptx) throw Absent{"the device is no NVIDIA GPU"};
  Uuid wanted{};
  if (clGetDeviceInfo(device.native(), CL_DEVICE_UUID_KHR, sizeof wanted, &wanted, nullptr) != 0) {
    throw Absent{"the OpenCL driver gives no UUID to find the device by"};
  }

  const SharedLibrary cuda{"libcuda.so.1"};
  if (cuda.function<int(unsigned)>("cuInit")(0) != 0) throw Absent{"CUDA does not start"};
  const auto get_device = cuda.function<int(int*, int)>("cuDeviceGet");
  const auto get_uuid = cuda.function<int(Uuid*, int)>("cuDeviceGetUuid");
  int handle = 0;
  for (int ordinal = 0; get_device(&handle, ordinal) == 0; ++ordinal) {
    Uuid uuid{};
    if (get_uuid(&uuid, handle) == 0 && uuid == wanted) return ordinal;
  }
  throw Absent{"CUDA does not see the device (is CUDA_VISIBLE_DEVICES set?)"};
}

}  // namespace peers
