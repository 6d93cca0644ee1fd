// A queue's life, and the order of its commands.
#include "runtime/queue.hpp"

#include <fmt/core.h>

#include "runtime/buffer.hpp"
#include "runtime/exit.hpp"
#include "runtime/user_event.hpp"

namespace weft {
namespace runtime {
namespace {

std::shared_ptr<QueueState> create_queue(const Context& context, const Device& device,
                                         const QueueOptions& options) {
  device::check_not_forked();
  const ContextCore& core = *core_of(context);
  const auto& member = *core.devices[core.index_of(device)].state();
  if (options.out_of_order && !member.info.has_out_of_order_queues) {
    throw InvalidArgument{fmt::format("{} has no out-of-order queues", member.info.name),
                          "use several in-order queues"};
  }
  const cl_command_queue_properties properties =
      (options.profiling || core.trace ? CL_QUEUE_PROFILING_ENABLE : 0U) |
      (options.out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0U);
  return std::make_shared<QueueState>(context, create_native_queue(core, device, properties));
}

std::shared_ptr<QueueState> wrap_queue(const Context& context, cl_command_queue queue,
                                       bool retain) {
  device::check_not_forked();
  if (queue == nullptr) throw InvalidArgument{"cannot wrap a null cl_command_queue"};
  auto state = std::make_shared<QueueState>(context, cl::CommandQueue{queue, retain});
  state->waits_when_destroyed = !retain;
  // The application's own commands would come between a launch and its marker unseen.
  state->defers_launch_events = false;
  return state;
}

template <class T>
T queue_property(const cl::CommandQueue& queue, cl_command_queue_info name) {
  T value[1]{};
  device::check(clGetCommandQueueInfo(queue.get(), name, sizeof value, value, nullptr),
                "clGetCommandQueueInfo", "reading a queue's properties");
  return value[0];
}

/// Where a barrier would cancel the one before it, it waits for a fill that has waited for both
/// that and the events. A marker will not do: there it waits for all earlier commands, whatever its
/// list.
Event enqueue_barrier(QueueState& queue, const Label& label, std::span<const cl_event> events) {
  const auto count = static_cast<cl_uint>(events.size());
  return queue.submit(label, "clEnqueueBarrierWithWaitList", [&](cl_event* event) {
    const std::lock_guard lock{queue.barrier_mutex};
    cl_command_queue native = queue.handle.get();
    if (events.empty()) return clEnqueueBarrierWithWaitList(native, 0, nullptr, event);
    if (queue.barrier_link.get() == nullptr) {
      return clEnqueueBarrierWithWaitList(native, count, events.data(), event);
    }
    const cl_uint zero = 0;
    cl::Event link;
    const cl_int status = clEnqueueFillBuffer(native, queue.barrier_link.get(), &zero, sizeof zero,
                                              0, sizeof zero, count, events.data(), &link());
    return status != CL_SUCCESS ? status : clEnqueueBarrierWithWaitList(native, 1, &link(), event);
  });
}

}  // namespace

Event enqueue_marker(QueueState& queue) {
  return queue.submit(literal_label("a marker"), "clEnqueueMarkerWithWaitList",
                      [&](cl_event* event) {
                        return clEnqueueMarkerWithWaitList(queue.handle.get(), 0, nullptr, event);
                      });
}

cl::CommandQueue create_native_queue(const ContextCore& context, const Device& device,
                                     cl_command_queue_properties properties) {
  cl_int status = CL_SUCCESS;
  cl::CommandQueue queue{context.handle, device.state()->handle, properties, &status};
  device::check(status, "clCreateCommandQueue", "making a queue for " + device.info().name);
  return queue;
}

QueueState::QueueState(const Context& context, cl::CommandQueue handle)
    : context{context}, handle{std::move(handle)} {
  if (queue_property<cl_context>(this->handle, CL_QUEUE_CONTEXT) != context.native()) {
    throw InvalidArgument{"cannot wrap a cl_command_queue that belongs to another context"};
  }
  auto* const id = queue_property<cl_device_id>(this->handle, CL_QUEUE_DEVICE);
  while (device_index + 1 < core().devices.size() && device().native() != id) ++device_index;
  const auto properties =
      queue_property<cl_command_queue_properties>(this->handle, CL_QUEUE_PROPERTIES);
  out_of_order = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
  profiling = (properties & CL_QUEUE_PROFILING_ENABLE) != 0;
  defers_launch_events =
      device().state()->quirks.has_costly_events && !out_of_order && !profiling && !core().trace;
  if (out_of_order && device().state()->quirks.barrier_cancels_earlier) {
    barrier_link = create_buffer(core(), CL_MEM_READ_WRITE, sizeof(cl_uint));
  }
  if (core().trace) traced = &core().trace->open_queue(device(), !out_of_order);
}

// A process that exits while a driver's threads still work may crash, hence the wait.
QueueState::~QueueState() {
  const bool waits = waits_when_destroyed && !device::is_forked() && !host_calls.is_caller();
  if (waits) wait_for_all();
  host_calls.stop(waits);
  try {
    if (!device::is_forked()) traps->report();
  } catch (const std::exception& error) {
    core().log.warn("no wait has reported this: {}", error.what());
  }
  if (!device::is_forked() && traps->close() && waits) wait_for_all();
  if (traced != nullptr) core().trace->close_queue(*traced);
  core().keeper.collect();
}

cl_int QueueState::wait_for_all() const {
  if (!device().state()->quirks.has_unsafe_finish) return clFinish(handle.get());
  cl::Event marker;
  const cl_int status = handle.enqueueMarkerWithWaitList(nullptr, &marker);
  return status == CL_SUCCESS ? marker.wait() : status;
}

cl_bool QueueState::may_block() const {
  return out_of_order || device().state()->quirks.has_unsafe_finish ? CL_FALSE : CL_TRUE;
}

void QueueState::note_wait() const {
  if (traced != nullptr) core().trace->note_wait();
  core().keeper.collect();
}

void QueueState::share_with_gates(const std::shared_ptr<const void>& object) const {
  for (const auto& gate : traps->closed_gates()) gate->keep(object);
}

void QueueState::keep_order(const Event& earlier) {
  if (!out_of_order) return;
  const cl_event events[] = {earlier.native()};
  enqueue_barrier(*this, literal_label("a barrier"), {events, events[0] != nullptr ? 1U : 0U});
}

void QueueState::keep_order_after(const Event& last_use) {
  if (EventAccess::is_empty(last_use) || poll(last_use) > CL_COMPLETE) keep_order(last_use);
}

bool QueueState::reclaim_memory(cl_int status) {
  if (!device::is_out_of_memory(status) || !core().pool.trim()) return false;
  core().log.info("{} is out of memory: retrying without the pool's idle blocks",
                  device().info().name);
  return is_held_back() || wait_for_all() == CL_SUCCESS;
}

void QueueState::fail(cl_int status, std::string_view call, const Label& label) const {
  device::throw_driver_error(status, call,
                             fmt::format("sending {} to {}", label.get(), device().info().name));
}

Event Sequence::finish() {
  return has_commands_ && EventAccess::is_empty(all_) ? enqueue_marker(queue_) : std::move(all_);
}

}  // namespace runtime

Queue::Queue(const Context& context, const QueueOptions& options)
    : Queue{context, context.devices().front(), options} {}

Queue::Queue(const Context& context, const Device& device, const QueueOptions& options)
    : Handle{runtime::finish_before_exit(runtime::create_queue(context, device, options))} {}

Queue Queue::retain(const Context& context, cl_command_queue queue) {
  return Queue{runtime::wrap_queue(context, queue, true)};
}

Queue Queue::take(const Context& context, cl_command_queue queue) {
  return Queue{runtime::wrap_queue(context, queue, false)};
}

const Context& Queue::context() const {
  return state()->context;
}

const Device& Queue::device() const {
  return state()->device();
}

cl_command_queue Queue::native() const {
  return state()->handle.get();
}

Queue& Queue::after(std::span<const Event> events) {
  runtime::Capture* const capture = state()->captures.current();
  std::vector<cl_event> natives;
  for (const Event& event : events) {
    // Recorded commands run in order anyway.
    if (capture == nullptr) runtime::EventAccess::refuse_recorded(event, "Queue::after");
    if (event.native() == nullptr) continue;
    // Unflushed, a command of another queue might never start.
    runtime::flush_queue_of(event);
    if (cl::Event{event.native(), true}.getInfo<CL_EVENT_CONTEXT>().get() != context().native()) {
      throw InvalidArgument{fmt::format("a queue cannot wait for {} of another context",
                                        runtime::EventAccess::label(event)),
                            "wait() for that event on the host"};
    }
    natives.push_back(event.native());
  }
  if (natives.empty()) return *this;
  if (capture != nullptr) {
    std::vector<Event> kept{events.begin(), events.end()};
    std::erase_if(kept, [](const Event& event) { return event.native() == nullptr; });
    capture->other("after", [kept = std::move(kept)](Queue& queue) {
      queue.after(kept);
      return Event{};
    });
    return *this;
  }
  for (const Event& event : events) state()->traps->follow(event);
  runtime::enqueue_barrier(*state(), runtime::literal_label("a wait for other events"), natives);
  state()->share_with_gates(state());
  return *this;
}

Event Queue::mark() {
  if (const runtime::Capture* capture = state()->captures.current()) return capture->mark();
  return runtime::enqueue_marker(*state());
}

Event Queue::call(std::function<void()> function) {
  if (!function) throw InvalidArgument{"Queue::call was given an empty function"};
  if (runtime::Capture* capture = state()->captures.current()) {
    // Shared, so that a function with state keeps it from replay to replay.
    const auto shared = std::make_shared<std::function<void()>>(std::move(function));
    return capture->other("call",
                          [shared](Queue& queue) { return queue.call([shared] { (*shared)(); }); });
  }
  return state()->host_calls.add(std::move(function), [&](runtime::HostCalls::Call& call) {
    call.start = mark();
    flush();
    cl_int status = CL_SUCCESS;
    call.end = cl::UserEvent{state()->core().handle, &status};
    device::check(status, "clCreateUserEvent", "enqueueing a host function");
    const cl_event end[] = {call.end.get()};
    return runtime::enqueue_barrier(*state(), runtime::literal_label("a host function"), end);
  });
}

void Queue::flush() {
  device::check_not_forked();
  device::check(clFlush(native()), "clFlush", "sending a queue's commands");
}

void Queue::finish() {
  if (state()->captures.skip_wait("Queue::finish")) return;
  device::check_not_forked();
  const std::size_t commands = state()->log->settled_count();
  if (const cl_int status = state()->wait_for_all(); status != CL_SUCCESS) {
    device::throw_driver_error(status, "clFinish", "waiting for " + device().info().name);
  }
  state()->log->complete_up_to(commands);
  state()->note_wait();
  state()->traps->report();
  state()->host_calls.rethrow();
}

void Queue::finish(std::chrono::duration<double> timeout) {
  if (state()->captures.skip_wait("Queue::finish")) return;
  // Not through mark(): this marker is none of the user's commands, and is not to be listed.
  device::check_not_forked();
  const std::size_t commands = state()->log->settled_count();
  cl_event marker = nullptr;
  device::check(clEnqueueMarkerWithWaitList(native(), 0, nullptr, &marker),
                "clEnqueueMarkerWithWaitList", "waiting for a queue");
  const Event end =
      runtime::EventAccess::adopt(marker, runtime::literal_label("a queue's commands"));
  if (!runtime::completes_within(end, timeout)) {
    state()->waits_when_destroyed = false;
    throw TimeoutError{fmt::format("{} has not finished after {}; not yet seen to complete: {}",
                                   device().info().name, runtime::format_timeout(timeout),
                                   state()->log->describe_unfinished(!state()->out_of_order)),
                       "wait longer, or look for an endless loop in one of them"};
  }
  state()->log->complete_up_to(commands);
  state()->note_wait();
  state()->traps->report();
  state()->host_calls.rethrow();
}

}  // namespace weft
