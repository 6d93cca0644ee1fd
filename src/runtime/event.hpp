#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include <weft/event.hpp>

#include "device/opencl.hpp"

namespace weft::runtime {

/// What messages call a command, such as "kernel 'add'". Copying it allocates nothing.
using Label = std::shared_ptr<const char>;

Label make_label(std::string text);
inline Label literal_label(const char* text) {
  return {Label{}, text};
}

struct EventAccess {
  /// Takes the caller's reference.
  static Event adopt(cl_event event, Label label);
  /// An event that completes with `last`, and whose timing starts with `first`.
  static Event spanning(const Event& first, Event last);
  /// Lets waits for a user event, and for what comes after it, report that it has failed.
  static void watch(Event& event, std::shared_ptr<Watched> own) {
    event.traps_.own = std::move(own);
  }
  static bool is_empty(const Event& event) { return !event.log_ && event.last_ == nullptr; }
  static const char* label(const Event& event);

  /// What a call gives within a recording. It is empty, but nothing outside may wait for it.
  static Event recorded();
  static bool is_recorded(const Event& event);
  /// Throws InvalidArgument, naming the call, for such an event.
  static void refuse_recorded(const Event& event, std::string_view call);
};

/// CL_QUEUED, CL_SUBMITTED, CL_RUNNING, a negative error, or CL_COMPLETE, which makes this a
/// synchronisation point.
cl_int poll(const Event& event);

/// Makes sure that the event's command has been sent to its device. Throws DriverError if it has
/// failed.
void flush_queue_of(const Event& event);

/// Event::wait, for Weft's own waits, which must leave a trap for the application's to report.
void wait_quietly(const Event& event);

/// Whether the event completed in time.
bool completes_within(const Event& event, std::chrono::duration<double> timeout);

/// As "250 ms".
std::string format_timeout(std::chrono::duration<double> timeout);

}  // namespace weft::runtime
