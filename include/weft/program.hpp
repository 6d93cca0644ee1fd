#pragma once

#include <string_view>
#include <vector>

#include <weft/build_record.hpp>
#include <weft/device.hpp>
#include <weft/limits.hpp>
#include <weft/signature.hpp>

namespace weft {

namespace program {
struct KernelState;
struct PendingState;
struct ProgramState;
}  // namespace program

/// An entry point, launched through a Queue. Threads may share it.
class WEFT_API Kernel : public detail::Handle<program::KernelState> {
 public:
  using Handle::Handle;

  /// These concern the context's first device, unless another of its devices is given.
  const Signature& signature() const;
  /// For the planners. Its local memory is the declared one, without `local` arguments.
  geometry::KernelLimits limits() const;
  geometry::KernelLimits limits(const Device& device) const;
  cl_kernel native() const;
  cl_kernel native(const Device& device) const;
};

/// A program, built for each device of its context. Threads may share it.
class WEFT_API Program : public detail::Handle<program::ProgramState> {
 public:
  using Handle::Handle;

  /// Throws InvalidArgument, with the names that there are, if this is not one of them, and
  /// BuildError, with the reason, for a kernel of a CUDA-style file that the build left out.
  Kernel kernel(std::string_view name) const;

  /// These concern the context's first device, unless another of its devices is given.
  const std::vector<Signature>& signatures() const;
  /// Whether it has variables at program scope, which keep their values from launch to launch.
  bool has_variables() const;
  const BuildRecord& record() const;
  const BuildRecord& record(const Device& device) const;
  cl_program native() const;
  cl_program native(const Device& device) const;
};

/// A build in the background. Destroying its last copy waits for it.
class WEFT_API PendingProgram : public detail::Handle<program::PendingState> {
 public:
  using Handle::Handle;

  bool done() const;
  /// Waits, and gives the program or throws what the build threw.
  Program get() const;
};

}  // namespace weft
