// Checked launches: bind the arguments, plan the range, enqueue.
#include "program/launch.hpp"

#include <fmt/core.h>

#include "program/arguments.hpp"
#include "program/kernel_text.hpp"
#include "program/schedule.hpp"

namespace weft {
namespace program {
namespace {

std::size_t device_index_for(const runtime::QueueState& queue, const KernelState& kernel) {
  const runtime::ContextCore& context = *kernel.program->context;
  if (&context == &queue.core()) return queue.device_index;
  if (context.handle.get() != queue.context.native()) {
    throw InvalidArgument{
        fmt::format("cannot launch '{}': it was built in another context than the queue's",
                    kernel.devices.front().signature->name),
        "build it with queue.context().build(...)"};
  }
  return context.index_of(queue.device());
}

Event enqueue_piece(runtime::QueueState& queue, const runtime::Label& label, cl_kernel kernel,
                    const geometry::Piece& piece, cl_event after) {
  const bool has_offset = piece.offset != std::array<std::size_t, 3>{};
  const auto enqueue = [&](cl_event* event) {
    return clEnqueueNDRangeKernel(queue.handle.get(), kernel, piece.range.global.dimensions,
                                  has_offset ? piece.offset.data() : nullptr,
                                  piece.range.global.sizes.data(), piece.range.local.sizes.data(),
                                  after != nullptr ? 1 : 0, after != nullptr ? &after : nullptr,
                                  event);
  };
  return queue.submit(label, "clEnqueueNDRangeKernel", enqueue, {.range = piece.range});
}

Event enqueue_watched(runtime::QueueState& queue, const runtime::Label& label,
                      const CheckedLaunch& launch) {
  cl_kernel handle = launch.runner().handle.get();
  return queue.traps->launch(queue, launch.kernel.explain_trap, [&](cl_mem record) {
    set_trap_record(handle, *launch.kernel.signature, record);
    Event event = enqueue_pieces(queue, label, handle, launch.schedule.pieces);
    set_trap_record(handle, *launch.kernel.signature, nullptr);
    return event;
  });
}

/// The application may release its own images as soon as a launch returns. An `Image` looks after
/// itself.
void keep_bare_images(runtime::QueueState& queue, const Signature& signature,
                      std::span<const Argument> arguments, const Event& launch) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto* image = std::get_if<cl_mem>(&arguments[i].value);
    if (image == nullptr || signature.parameters[i].kind != Parameter::Kind::image) continue;
    if (cl_event until = launch.native())
      runtime::core_of(queue.context)
          ->keeper.keep(std::make_shared<cl::Memory>(*image, true), until);
  }
}

}  // namespace

std::size_t shared_bytes_of(const Geometry& geometry) {
  const auto* explicit_groups = std::get_if<GridBlock>(&geometry);
  return explicit_groups != nullptr ? explicit_groups->shared_bytes : 0;
}

CheckedLaunch check_launch(const runtime::QueueState& queue, KernelState& kernel,
                           const Geometry& geometry, std::span<const Argument> arguments) {
  const auto bind = [&](const DeviceKernel& to) {
    return bind_arguments(queue, to.handle.get(), *to.signature, arguments,
                          shared_bytes_of(geometry));
  };
  const std::size_t index = device_index_for(queue, kernel);
  const DeviceKernel& own = kernel.devices[index];
  const Schedule& planned = schedule(kernel, index, geometry, arguments, bind(own));
  if (planned.substitute != nullptr) bind(*planned.substitute);
  return {own, planned};
}

Event enqueue_pieces(runtime::QueueState& queue, const runtime::Label& label, cl_kernel kernel,
                     const geometry::Pieces& pieces) {
  if (pieces.count == 1) return enqueue_piece(queue, label, kernel, *pieces.begin(), nullptr);
  Event whole;
  for (const geometry::Piece& piece : pieces) {
    // One event has to stand for all the pieces, so they run in order on any queue.
    cl_event after = queue.out_of_order ? whole.native() : nullptr;
    whole =
        runtime::EventAccess::spanning(whole, enqueue_piece(queue, label, kernel, piece, after));
  }
  return whole;
}

}  // namespace program

geometry::KernelLimits Kernel::limits() const {
  return limits(state()->program->context->devices.front());
}

geometry::KernelLimits Kernel::limits(const Device& device) const {
  const std::size_t index = state()->program->context->index_of(device);
  const std::lock_guard lock{state()->mutex};
  program::learn_traits(*state(), index);
  const program::DeviceKernel& own = state()->devices[index];
  geometry::KernelLimits limits = own.limits;
  limits.local_memory_bytes = own.declared_local_bytes;
  if (own.local_rooms) limits.local_room = own.local_rooms->of_arrays();
  return limits;
}

NDRange Queue::plan(const Kernel& kernel, const Geometry& geometry,
                    std::span<const Argument> arguments) const {
  const std::lock_guard lock{kernel.state()->mutex};
  return program::check_launch(*state(), *kernel.state(), geometry, arguments).schedule.range;
}

Event Queue::launch_with(const Kernel& kernel, const Geometry& geometry,
                         std::span<const Argument> arguments) {
  if (runtime::Capture* capture = state()->captures.current()) {
    plan(kernel, geometry, arguments);
    return capture->launch(kernel, geometry, arguments);
  }
  const std::lock_guard lock{kernel.state()->mutex};
  const auto launch = program::check_launch(*state(), *kernel.state(), geometry, arguments);
  const runtime::Label& label = kernel.state()->label;
  Event event = launch.kernel.explain_trap
                    ? program::enqueue_watched(*state(), label, launch)
                    : program::enqueue_pieces(*state(), label, launch.runner().handle.get(),
                                              launch.schedule.pieces);
  if (device().state()->quirks.launches_hold_only_buffers)
    program::keep_bare_images(*state(), *launch.kernel.signature, arguments, event);
  return event;
}

}  // namespace weft
