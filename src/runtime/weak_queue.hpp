#pragma once

#include <memory>

#include "runtime/queue.hpp"

namespace weft::runtime {

/// Refers to a queue, but leaves it to the application's last copy to wait for its commands.
class WeakQueue {
 public:
  explicit WeakQueue(const Queue& queue) : state_{queue.state()}, handle_{queue.state()->handle} {}

  bool is(const Queue& queue) const { return state_.lock() == queue.state(); }

  /// An event for its commands so far. They may outlast it, as after a timeout.
  Event mark(const Context& context) const { return Queue::retain(context, handle_.get()).mark(); }

 private:
  std::weak_ptr<QueueState> state_;
  cl::CommandQueue handle_;
};

}  // namespace weft::runtime
