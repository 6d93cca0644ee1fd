#include "layer/dispatch.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "base/log.hpp"
#include "base/patching.hpp"
#include "layer/answers.hpp"

namespace weft::layer {
namespace {

struct PatchedDriver {
  void* const* table;
  Dispatch original;
  const PatchedDriver* next;
};

// Calls read these without a lock, and up to the process's very end, so nothing is ever freed.
std::atomic<const PatchedDriver*> patched_drivers = nullptr;
std::atomic<const Dispatch*> loader_calls = nullptr;

void* const* table_behind(const void* object) {
  return *static_cast<void* const* const*>(object);
}

/// A driver's table ends with the last call of its version. Before OpenCL 1.2 it is of no use.
std::size_t table_length(cl_platform_id platform) {
  const std::string version =
      ask(WEFT_NEXT(clGetPlatformInfo), platform, CL_PLATFORM_VERSION).bytes;
  if (version >= "OpenCL 2.2") return slot_of("clSetProgramSpecializationConstant") + 1;
  if (version >= "OpenCL 2.1") return slot_of("clCreateProgramWithIL") + 1;
  if (version >= "OpenCL 2.0") return slot_of("clEnqueueSVMMemcpy") + 1;
  return version >= "OpenCL 1.2" ? slot_of("clGetExtensionFunctionAddressForPlatform") + 1 : 0;
}

}  // namespace

// A process may have several loaders. Any one's table serves all, since objects name their driver.
void follow_loader(std::span<void* const> target) {
  static Dispatch calls{};
  static std::once_flag once;
  std::call_once(once, [&] {
    std::copy_n(target.begin(), std::min(target.size(), calls.size()), calls.begin());
    loader_calls = &calls;
  });
}

void patch_driver(cl_platform_id platform, const Dispatch& hooks) {
  static std::mutex mutex;
  const std::lock_guard lock{mutex};
  void* const* table = table_behind(platform);
  for (const PatchedDriver* driver = patched_drivers; driver != nullptr; driver = driver->next) {
    if (driver->table == table) return;
  }
  const std::size_t length = table_length(platform);
  // Half of the hooks would be worse than none, so the first pass only tries.
  for (std::size_t slot = 0; slot < length; ++slot) {
    if (hooks[slot] != nullptr && !base::patch_pointer(table[slot], table[slot])) return;
  }
  auto* driver = new PatchedDriver{table, {}, patched_drivers};
  std::copy_n(table, length, driver->original.begin());
  patched_drivers = driver;
  for (std::size_t slot = 0; slot < length; ++slot) {
    if (hooks[slot] != nullptr) base::patch_pointer(table[slot], hooks[slot]);
  }
}

void* next_call(const void* object, std::size_t slot) {
  for (const PatchedDriver* driver = patched_drivers; driver != nullptr; driver = driver->next) {
    if (object != nullptr && driver->table == table_behind(object)) return driver->original[slot];
  }
  if (const Dispatch* calls = loader_calls) return (*calls)[slot];
  return object != nullptr ? table_behind(object)[slot] : nullptr;
}

device::EntryPoints next_entry_points() {
  device::EntryPoints calls{};
#define WEFT_FORWARD(name)                 \
  calls[device::EntryPoint{#name}.index] = \
      reinterpret_cast<void*>(&Next<decltype(&(name)), slot_of(#name)>::call)
  WEFT_FORWARD(clGetPlatformInfo);
  WEFT_FORWARD(clGetExtensionFunctionAddressForPlatform);
  WEFT_FORWARD(clGetDeviceInfo);
  WEFT_FORWARD(clRetainDevice);
  WEFT_FORWARD(clReleaseDevice);
  WEFT_FORWARD(clGetContextInfo);
  WEFT_FORWARD(clRetainContext);
  WEFT_FORWARD(clReleaseContext);
  WEFT_FORWARD(clCreateProgramWithSource);
  WEFT_FORWARD(clCreateProgramWithBinary);
  WEFT_FORWARD(clCreateProgramWithIL);
  WEFT_FORWARD(clBuildProgram);
  WEFT_FORWARD(clCompileProgram);
  WEFT_FORWARD(clLinkProgram);
  WEFT_FORWARD(clGetProgramInfo);
  WEFT_FORWARD(clGetProgramBuildInfo);
  WEFT_FORWARD(clRetainProgram);
  WEFT_FORWARD(clReleaseProgram);
  WEFT_FORWARD(clCreateKernel);
  WEFT_FORWARD(clCreateKernelsInProgram);
  WEFT_FORWARD(clGetKernelInfo);
  WEFT_FORWARD(clGetKernelArgInfo);
  WEFT_FORWARD(clGetKernelWorkGroupInfo);
  WEFT_FORWARD(clRetainKernel);
  WEFT_FORWARD(clReleaseKernel);
  WEFT_FORWARD(clCreateCommandQueue);
  WEFT_FORWARD(clGetCommandQueueInfo);
  WEFT_FORWARD(clGetImageInfo);
  WEFT_FORWARD(clGetEventInfo);
  WEFT_FORWARD(clGetEventProfilingInfo);
  WEFT_FORWARD(clRetainEvent);
  WEFT_FORWARD(clReleaseEvent);
#undef WEFT_FORWARD
  return calls;
}

void warn_of_failed_hook(const std::exception& error) {
  base::Logger{}.warn("an OpenCL call failed within Weft's layer: {}", error.what());
}

}  // namespace weft::layer
