// Checked launches: bind the arguments, plan the range, enqueue.
#include <fmt/core.h>

#include "base/checked.hpp"
#include "geometry/range.hpp"
#include "program/arguments.hpp"

namespace weft {
namespace program {
namespace {

DeviceKernel& kernel_for(const runtime::QueueState& queue, KernelState& kernel) {
  const runtime::ContextCore& context = *kernel.program->context;
  if (&context == &queue.core()) return kernel.devices[queue.device_index];
  if (context.handle.get() != queue.context.native()) {
    throw InvalidArgument{
        fmt::format("cannot launch '{}': it was built in another context than the queue's",
                    kernel.devices.front().signature->name),
        "build it with queue.context().build(...)"};
  }
  return kernel.devices[context.index_of(queue.device())];
}

/// Sets the arguments and plans the range. The caller holds the kernel's mutex.
NDRange prepare(const runtime::QueueState& queue, DeviceKernel& kernel, const Geometry& geometry,
                std::span<const Argument> arguments) {
  const auto* explicit_groups = std::get_if<GridBlock>(&geometry);
  const std::size_t argument_bytes = bind_arguments(
      queue, kernel, arguments, explicit_groups != nullptr ? explicit_groups->shared_bytes : 0);
  // Updated in place: a copy of the limits would allocate for the name.
  kernel.limits.local_memory_bytes =
      base::checked_add(kernel.declared_local_bytes, argument_bytes, "local memory's size");
  return geometry::plan_range(geometry, queue.device().state()->limits, kernel.limits);
}

}  // namespace
}  // namespace program

NDRange Queue::plan(const Kernel& kernel, const Geometry& geometry,
                    std::span<const Argument> arguments) const {
  program::DeviceKernel& own = program::kernel_for(*state(), *kernel.state());
  const std::lock_guard lock{kernel.state()->mutex};
  return program::prepare(*state(), own, geometry, arguments);
}

Event Queue::launch_with(const Kernel& kernel, const Geometry& geometry,
                         std::span<const Argument> arguments) {
  program::DeviceKernel& own = program::kernel_for(*state(), *kernel.state());
  const std::lock_guard lock{kernel.state()->mutex};
  const NDRange range = program::prepare(*state(), own, geometry, arguments);
  if (range.global.empty()) return {};
  return state()->submit(kernel.state()->label, "clEnqueueNDRangeKernel", [&](cl_event* event) {
    return clEnqueueNDRangeKernel(native(), own.handle.get(), range.global.dimensions, nullptr,
                                  range.global.sizes.data(), range.local.sizes.data(), 0, nullptr,
                                  event);
  });
}

}  // namespace weft
