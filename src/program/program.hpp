#pragma once

#include <array>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <weft/planners.hpp>
#include <weft/program.hpp>

#include "program/launch_code.hpp"
#include "program/local_rooms.hpp"
#include "runtime/context.hpp"
#include "runtime/event.hpp"
#include "runtime/trap_watch.hpp"

namespace weft::program {

class CudaFrontend;
struct DeviceKernel;
struct RebuiltKernel;

/// A program as built for one device.
struct DeviceProgram {
  cl::Program handle{};
  std::vector<Signature> kernels{};
  BuildRecord record{};
  /// The text that the driver compiled, and the flags that came with the input.
  std::string source{};
  std::vector<std::string> flags{};
  /// After `handle`, so that it is destroyed first.
  std::unique_ptr<LaunchCodeKeeper> launch_code{};
};

/// A kernel as OpenCL C.
struct KernelText {
  std::string text{};
  std::string symbol{};
};

struct ProgramState {
  std::shared_ptr<runtime::ContextCore> context;
  /// Set if a driver was given a module, and so there is no source to read.
  std::function<KernelText(const std::string& kernel)> lower{};
  /// Set if a translation was compiled with other flags than its input's. It gives them all.
  std::function<std::vector<std::string>(const Device& device)> translation_flags{};
  /// In the order of the context's devices. `build_for` leaves all but one empty.
  std::vector<DeviceProgram> devices;
  /// Null unless it was built from CUDA-style source.
  std::shared_ptr<const CudaFrontend> cuda{};
};

/// A launch as it was planned, which is kept for the next one like it.
struct Schedule {
  Geometry geometry;
  std::size_t local_memory_bytes = 0;
  /// With the offsets to enqueue them at.
  geometry::Pieces pieces{};
  /// The rebuilt kernel that runs in the original's place, if one does.
  const DeviceKernel* substitute = nullptr;
  /// What `Queue::plan` reports.
  NDRange range{};
};

/// A kernel on one device.
struct DeviceKernel {
  cl::Kernel handle;
  const Signature* signature = nullptr;
  /// What the kernel's own `local` variables count against the device's limit.
  std::size_t declared_local_bytes = 0;
  geometry::KernelLimits limits;
  /// Null unless it takes a record of traps, after the arguments that its signature lists.
  std::shared_ptr<const runtime::ExplainTrap> explain_trap{};

  // Launches fill these in when they first need them.
  bool traits_are_read = false;
  /// Null if it has no local memory.
  std::unique_ptr<LocalRooms> local_rooms{};
  std::unique_ptr<RebuiltKernel> remainder{};
  std::unique_ptr<RebuiltKernel> for_large_blocks{};
  std::optional<Schedule> last_schedule{};
  /// The first groups it was planned with that are not of the usual few; see schedule.cpp.
  std::array<std::optional<Extent>, 4> unusual_groups{};
};

/// A kernel of a second program, which was compiled from the first's text. See rebuild.hpp.
struct RebuiltKernel {
  DeviceProgram program;
  DeviceKernel kernel;
};

/// Between Weft's launches it is null, so the application can launch the native kernel itself.
void set_trap_record(cl_kernel kernel, const Signature& signature, cl_mem record);

/// Whether a launch gives it local memory.
bool takes_local_memory(const Signature& signature);

DeviceKernel create_kernel(const DeviceProgram& program, const Signature& signature,
                           const Device& device);

struct KernelState {
  std::shared_ptr<ProgramState> program;
  runtime::Label label;
  /// In the order of the context's devices.
  std::vector<DeviceKernel> devices;
  /// Held from the first argument to the enqueue, since OpenCL keeps arguments in the kernel.
  std::mutex mutex;
};

/// Lets a new kernel launch although it declares more local memory than its device reports. For
/// drivers that refuse, when they build it, what they cannot run.
void waive_local_limit(const Kernel& kernel);

}  // namespace weft::program
