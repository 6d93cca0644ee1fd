#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>

#include <weft/queue.hpp>

#include "runtime/capture.hpp"
#include "runtime/command_log.hpp"
#include "runtime/context.hpp"
#include "runtime/event.hpp"
#include "runtime/host_calls.hpp"
#include "runtime/trap_watch.hpp"

namespace weft::runtime {

cl::CommandQueue create_native_queue(const ContextCore& context, const Device& device,
                                     cl_command_queue_properties properties);

struct QueueState {
  QueueState(const Context& context, cl::CommandQueue handle);
  ~QueueState();

  ContextCore& core() const { return *core_of(context); }
  const Device& device() const { return core().devices[device_index]; }

  /// Every command goes through here. `enqueue(cl_event*)` makes the OpenCL call named `call`.
  /// A launch's event may be deferred: see CommandLog.
  template <class DriverCall>
  Event submit(const Label& label, std::string_view call, const DriverCall& enqueue,
               const Work& work = {}) {
    device::check_not_forked();
    log->settle();
    cl_event event = nullptr;
    cl_event* wanted = defers_launch_events && work.range ? nullptr : &event;
    const bool is_traced = traced != nullptr && (work.range || work.bytes > 0);
    const std::int64_t start = is_traced ? trace::nanoseconds() : 0;
    cl_int status = enqueue(wanted);
    if (status != CL_SUCCESS && reclaim_memory(status)) status = enqueue(wanted);
    if (status != CL_SUCCESS) fail(status, call, label);
    if (is_traced)
      core().trace->add_command(
          *traced, {cl::Event{event, true}, label, work, {start, trace::nanoseconds()}});
    Event added = log->add(event, label);
    traps->stamp(added);
    return added;
  }

  /// clFinish, as it is meant to work.
  cl_int wait_for_all() const;
  /// For a transfer that the host then waits for. A driver's blocking call may finish the whole
  /// queue, and on an out-of-order one the application may be holding other commands back.
  cl_bool may_block() const;
  /// To be called when the host has waited for commands.
  void note_wait() const;
  /// Whether a user event holds commands back. The calling thread may be the one to end it, so Weft
  /// must then not wait for the queue unasked.
  bool is_held_back() const { return !traps->closed_gates().empty(); }
  /// For an object whose destructor waits for this queue's commands. The user events that hold them
  /// back take a share in it, since the thread that drops it may be the one to end them.
  void share_with_gates(const std::shared_ptr<const void>& object) const;

  /// On an out-of-order queue, makes later commands wait for this one, or for all earlier ones if
  /// the event is empty.
  void keep_order(const Event& earlier = {});
  /// The same for the last use of some memory. One that has ended needs no wait, and one that
  /// failed must not fail the next.
  void keep_order_after(const Event& last_use);

  Context context;
  cl::CommandQueue handle;
  std::size_t device_index = 0;
  bool out_of_order = false;
  bool profiling = false;
  /// See CommandLog.
  bool defers_launch_events = false;
  std::shared_ptr<CommandLog> log = std::make_shared<CommandLog>(handle);
  /// Off for a queue that the application also holds, and after a deadline has passed.
  std::atomic<bool> waits_when_destroyed = true;
  HostCalls host_calls;
  Captures captures;
  std::shared_ptr<TrapWatch> traps = std::make_shared<TrapWatch>();
  /// Null unless barriers need a command between them to hold together: see `enqueue_barrier`.
  cl::Buffer barrier_link;
  std::mutex barrier_mutex;
  /// Null unless tracing is on.
  trace::QueueRecord* traced = nullptr;

 private:
  /// Drivers allocate at first use, so any command can find the memory gone. If that is the
  /// failure and the pool has some idle, gives it back and returns true.
  bool reclaim_memory(cl_int status);
  [[noreturn]] void fail(cl_int status, std::string_view call, const Label& label) const;
};

/// As `Queue::mark`, whether or not this thread is captured.
Event enqueue_marker(QueueState& queue);

/// Commands that run in order on any queue, and that one Event stands for. On an out-of-order queue
/// they wait only for each other: the application may be holding its own back until they are done.
class Sequence {
 public:
  explicit Sequence(QueueState& queue) : queue_{queue} {}

  /// `enqueue()` gives the next command's event, or an empty one if there was nothing to do.
  template <class Command>
  void add(const Command& enqueue) {
    if (has_commands_) queue_.keep_order(all_);
    // Only timing needs the first event, and an event that is kept may cost the driver time.
    if (!queue_.profiling && !queue_.out_of_order) all_ = {};
    all_ = EventAccess::spanning(all_, enqueue());
    has_commands_ = has_commands_ || !EventAccess::is_empty(all_);
  }

  /// Waits for the commands so far, and reads the first bytes of the driver's buffer.
  void read_now(cl_mem memory, std::span<std::byte> host);

  Event finish();

 private:
  QueueState& queue_;
  Event all_;
  bool has_commands_ = false;
};

}  // namespace weft::runtime
