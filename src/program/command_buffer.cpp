#include "program/command_buffer.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/system.hpp"
#include "program/feature.hpp"
#include "program/source_frontend.hpp"
#include "runtime/queue.hpp"

namespace weft::program {
namespace {

/// The calls that have stayed the same from the extension's version 0.9.0 to 1.0. Headers differ on
/// their types, or lack them.
struct CommandBufferCalls {
  using Handle = struct CommandBufferObject*;

  explicit CommandBufferCalls(const Device& device) {
    const auto find = [&]<class Function>(Function*& function, const char* name) {
      function = reinterpret_cast<Function*>(clGetExtensionFunctionAddressForPlatform(
          device.state()->handle.getInfo<CL_DEVICE_PLATFORM>(), name));
      if (function == nullptr) throw InvalidArgument{fmt::format("the driver lacks {}", name)};
    };
    find(create, "clCreateCommandBufferKHR");
    find(add_launch, "clCommandNDRangeKernelKHR");
    find(finalize, "clFinalizeCommandBufferKHR");
    find(enqueue, "clEnqueueCommandBufferKHR");
    find(release, "clReleaseCommandBufferKHR");
  }

  Handle(CL_API_CALL* create)(cl_uint, const cl_command_queue*, const cl_ulong*, cl_int*){};
  cl_int(CL_API_CALL* add_launch)(Handle, cl_command_queue, const cl_ulong*, cl_kernel, cl_uint,
                                  const std::size_t*, const std::size_t*, const std::size_t*,
                                  cl_uint, const cl_uint*, cl_uint*, void*){};
  cl_int(CL_API_CALL* finalize)(Handle){};
  cl_int(CL_API_CALL* enqueue)(cl_uint, cl_command_queue*, Handle, cl_uint, const cl_event*,
                               cl_event*){};
  cl_int(CL_API_CALL* release)(Handle){};
};

class CommandBuffer {
 public:
  /// Throws DriverError.
  CommandBuffer(const Queue& queue, const std::vector<BoundLaunch>& launches)
      : calls_{queue.device()}, handle_{create(queue), calls_.release} {
    cl_uint last = 0, waits = 0;
    for (const BoundLaunch& launch : launches) {
      for (const geometry::Piece& piece : launch.pieces()) {
        // Before version 0.9.8, an in-order queue did not order the commands.
        const cl_uint before = last;
        check(calls_.add_launch(handle_.get(), nullptr, nullptr, launch.native(),
                                piece.range.global.dimensions, piece.offset.data(),
                                piece.range.global.sizes.data(), piece.range.local.sizes.data(),
                                waits, waits > 0 ? &before : nullptr, &last, nullptr),
              "clCommandNDRangeKernelKHR");
        waits = 1;
      }
    }
    check(calls_.finalize(handle_.get()), "clFinalizeCommandBufferKHR");
  }

  /// On the queue that it was made for.
  Event enqueue(Queue& queue) const {
    return queue.state()->submit(runtime::literal_label("a graph's launches"),
                                 "clEnqueueCommandBufferKHR", [&](cl_event* event) {
                                   return calls_.enqueue(0, nullptr, handle_.get(), 0, nullptr,
                                                         event);
                                 });
  }

 private:
  static void check(cl_int status, std::string_view call) {
    device::check(status, call, "recording a command buffer");
  }

  /// A replay may be enqueued while the last is pending, which early versions allow only on
  /// request.
  CommandBufferCalls::Handle create(const Queue& queue) const {
    constexpr cl_device_info capabilities_query = 0x12A9;
    constexpr cl_ulong can_be_simultaneous = 1 << 2, flags = 0x1293, simultaneous = 1;
    cl_ulong capabilities = 0;
    check(clGetDeviceInfo(queue.device().native(), capabilities_query, sizeof capabilities,
                          &capabilities, nullptr),
          "clGetDeviceInfo");
    const cl_ulong properties[] = {flags, simultaneous, 0};
    const cl_command_queue queues[] = {queue.native()};
    cl_int status = CL_SUCCESS;
    auto* handle = calls_.create(
        1, queues, (capabilities & can_be_simultaneous) != 0 ? properties : nullptr, &status);
    check(status, "clCreateCommandBufferKHR");
    return handle;
  }

  CommandBufferCalls calls_;
  std::unique_ptr<std::remove_pointer_t<CommandBufferCalls::Handle>,
                  decltype(CommandBufferCalls::release)>
      handle_;
};

/// Launches that do not commute, twice over, with the first time still held back.
void prove_command_buffers(const Context& context, const Device& device) {
  const Source source{"kernel void append(global uint* x, uint digit) { *x = 10 * *x + digit; }",
                      "weft/command_buffer_proof.cl"};
  const Kernel kernel = build_for(context, device, SourceFrontend{source, {}}).kernel("append");
  Queue queue{context, device};
  const auto number = queue.upload(std::vector{0U});
  std::vector<BoundLaunch> launches;
  for (const unsigned digit : {1U, 2U, 3U}) {
    const KeptArguments arguments{std::array<Argument, 2>{number, digit}};
    launches.push_back(
        BoundLaunch::bind(queue, kernel, GridBlock{Grid{1}, Block{1}}, arguments).value());
  }
  const CommandBuffer buffer{queue, launches};
  const UserEvent gate{context};
  buffer.enqueue(queue.after({gate}));
  buffer.enqueue(queue);
  gate.complete();
  if (const unsigned found = queue.download(number).front(); found != 123123)
    throw InvalidArgument{fmt::format("it gave {} for 123123", found)};
}

constexpr const char* command_buffer_variable = "WEFT_COMMAND_BUFFERS";

constexpr Feature command_buffers{
    .name = "cl_khr_command_buffer",
    .turned_off_by =
        [](const Context& context) { return setting_against(context, command_buffer_variable); },
    .prove = prove_command_buffers};

/// A trace and timings want each launch's own event.
bool wants_command_buffer(const Queue& queue) {
  const bool is_slow = queue.device().state()->quirks.has_slow_command_buffers &&
                       !base::environment(command_buffer_variable);
  return !is_slow && !queue.state()->profiling && !queue.state()->out_of_order &&
         std::ranges::count(queue.device().info().extensions, command_buffers.name) > 0 &&
         why_off(command_buffers, queue.context(), queue.device()).empty();
}

}  // namespace

LaunchBatch batch(const Queue& queue, std::vector<BoundLaunch> launches) {
  std::shared_ptr<const CommandBuffer> buffer;
  try {
    if (launches.size() > 1 && wants_command_buffer(queue))
      buffer = std::make_shared<const CommandBuffer>(queue, launches);
  } catch (const DriverError& error) {
    // It may refuse some kernels, such as those that print.
    queue.state()->core().log.info("replaying without a command buffer: {}", error.what());
  }
  auto enqueue = [launches = std::move(launches), buffer,
                  own = std::weak_ptr{queue.state()}](Queue& target) {
    if (buffer && target.state() == own.lock()) return buffer->enqueue(target);
    runtime::Sequence all{*target.state()};
    for (const BoundLaunch& launch : launches) all.add([&] { return launch(target); });
    return all.finish();
  };
  return {std::move(enqueue), buffer != nullptr};
}

}  // namespace weft::program
