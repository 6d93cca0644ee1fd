#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <weft/program.hpp>

#include <weft/limits.hpp>
#include "program/launch_code.hpp"
#include "runtime/context.hpp"
#include "runtime/event.hpp"

namespace weft::program {

/// A program as built for one device.
struct DeviceProgram {
  cl::Program handle{};
  std::vector<Signature> kernels{};
  BuildRecord record{};
  /// The text and the flags that the driver compiled.
  std::string source{};
  std::vector<std::string> flags{};
  /// After `handle`, so that it is destroyed first.
  std::unique_ptr<LaunchCodeKeeper> launch_code{};
};

struct ProgramState {
  std::shared_ptr<runtime::ContextCore> context;
  /// In the order of the context's devices.
  std::vector<DeviceProgram> devices;
};

/// A kernel on one device.
struct DeviceKernel {
  cl::Kernel handle;
  const Signature* signature = nullptr;
  KernelInfo info;
  /// What the kernel's own `local` variables count against the device's limit.
  std::size_t declared_local_bytes = 0;
  geometry::KernelLimits limits;
};

struct KernelState {
  std::shared_ptr<ProgramState> program;
  runtime::Label label;
  /// In the order of the context's devices.
  std::vector<DeviceKernel> devices;
  /// Held from the first argument to the enqueue, since OpenCL keeps arguments in the kernel.
  std::mutex mutex;
};

}  // namespace weft::program
