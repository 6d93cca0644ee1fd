#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <string_view>

#include <weft/queue.hpp>

#include "runtime/context.hpp"
#include "runtime/event.hpp"
#include "runtime/host_calls.hpp"

namespace weft::runtime {

cl::CommandQueue create_native_queue(const ContextCore& context, const Device& device,
                                     cl_command_queue_properties properties);

struct QueueState {
  QueueState(const Context& context, cl::CommandQueue handle);
  ~QueueState();

  ContextCore& core() const { return *core_of(context); }
  const Device& device() const { return core().devices[device_index]; }

  /// Every command goes through here. `enqueue(cl_event*)` makes the OpenCL call named `call`.
  template <class Enqueue>
  Event submit(const Label& label, std::string_view call, const Enqueue& enqueue) {
    device::check_not_forked();
    cl_event event = nullptr;
    cl_int status = enqueue(&event);
    if (status != CL_SUCCESS && reclaim_memory(status)) status = enqueue(&event);
    if (status != CL_SUCCESS) fail(status, call, label);
    return remember(EventAccess::adopt(event, label));
  }

  /// On an out-of-order queue, makes later commands wait for the earlier ones.
  void keep_order();

  /// The commands that are not complete, oldest first, in words.
  std::string describe_unfinished();

  Context context;
  cl::CommandQueue handle;
  std::size_t device_index = 0;
  bool out_of_order = false;
  /// Off for a queue that the application also holds, and after a deadline has passed.
  std::atomic<bool> waits_when_destroyed = true;
  HostCalls host_calls;

 private:
  /// Drivers allocate at first use, so any command can find the memory gone. If that is the
  /// failure and the pool has some idle, gives it back and returns true.
  bool reclaim_memory(cl_int status);
  [[noreturn]] void fail(cl_int status, std::string_view call, const Label& label) const;
  Event remember(Event event);

  std::mutex mutex_;
  std::array<Event, 64> recent_;  // A ring.
  std::size_t submitted_ = 0;
};

}  // namespace weft::runtime
