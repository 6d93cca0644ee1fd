#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <string>

#include "runtime/event.hpp"

namespace weft::runtime {

/// What a queue remembers of its latest commands.
///
/// It also lets a launch go without a cl_event, which on some drivers costs a third of the launch,
/// and which most callers drop at once. The Event of such a launch is *deferred*: if it is used, or
/// is still alive when the next command comes, a marker is enqueued to stand for it. On an in-order
/// queue that marker completes exactly when the launch does.
class CommandLog : public std::enable_shared_from_this<CommandLog> {
 public:
  explicit CommandLog(cl::CommandQueue queue) : queue_{std::move(queue)} {}

  /// To be called before each command, and before a deferred event's handle is read.
  void settle();

  /// Notes a command that was just enqueued, and gives its Event. `event` is null to defer it.
  Event add(cl_event event, const Label& label);
  /// Notes that the first `count` commands are complete.
  void complete_up_to(std::size_t count);
  /// For a wait on all commands so far. It settles first, or a deferred event's marker would come
  /// after the wait and seem unfinished.
  std::size_t settled_count();

  /// Moves the handle of an event that was deferred, or forgets the event if `to` is null.
  void relocate(Event& from, Event* to) noexcept;

  /// The commands that are not known to be complete, oldest first, in words.
  std::string describe_unfinished(bool in_order);

 private:
  struct Entry {
    Label label;
    /// Null if the command has no event.
    cl::Event event;
  };

  void settle_locked();

  cl::CommandQueue queue_;
  std::mutex mutex_;
  std::array<Entry, 64> ring_;
  std::size_t count_ = 0;
  std::size_t complete_ = 0;
  Event* deferred_ = nullptr;
};

}  // namespace weft::runtime
