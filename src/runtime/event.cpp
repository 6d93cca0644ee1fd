#include "runtime/event.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include <fmt/core.h>

#include "runtime/command_log.hpp"
#include "runtime/trap_watch.hpp"

namespace weft {
namespace runtime {
namespace {

constexpr char recorded_label[] = "a recorded call";

void check_event(cl_int status, std::string_view call, std::string_view verb, const Event& event) {
  if (status == CL_SUCCESS) return;
  device::throw_driver_error(status, call, fmt::format("{} {}", verb, EventAccess::label(event)));
}

cl_int execution_status(const Event& event) {
  cl_int status = CL_COMPLETE;
  if (event.native() == nullptr) return status;
  check_event(clGetEventInfo(event.native(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                             &status, nullptr),
              "clGetEventInfo", "asking after", event);
  return status;
}

/// A user event's status is any negative number that the application likes, and PoCL gives -1 to
/// the commands behind it. Neither is the error that OpenCL has under that number.
[[noreturn]] void throw_failure(const Event& event, cl_int status) {
  const char* const label = EventAccess::label(event);
  if (cl::Event{event.native(), true}.getInfo<CL_EVENT_COMMAND_TYPE>() == CL_COMMAND_USER) {
    throw DriverError{
        status, fmt::format("{} is a user event that has failed, with status {}", label, status)};
  }
  if (status == -1 || status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
    throw DriverError{
        status, fmt::format("{} did not run: a user event or a command before it failed", label)};
  }
  device::throw_driver_error(status, "a command", fmt::format("running {}", label));
}

bool is_complete(const Event& event) {
  const cl_int status = poll(event);
  if (status < 0) throw_failure(event, status);
  return status == CL_COMPLETE;
}

}  // namespace

Label make_label(std::string text) {
  const auto owner = std::make_shared<const std::string>(std::move(text));
  return {owner, owner->c_str()};
}

Event EventAccess::adopt(cl_event event, Label label) {
  Event adopted;
  adopted.last_ = event;
  adopted.label_ = std::move(label);
  return adopted;
}

Event EventAccess::spanning(const Event& first, Event last) {
  if (last.log_ || first.log_)
    return last.label_ ? std::move(last) : Event{first};  // Such events have no timing.
  if (last.last_ == nullptr) return is_recorded(last) ? std::move(last) : Event{first};
  cl_event start = first.first_ != nullptr ? first.first_ : first.last_;
  if (start == nullptr || start == last.last_) return last;
  clRetainEvent(start);
  if (last.first_ != nullptr) clReleaseEvent(last.first_);
  last.first_ = start;
  return last;
}

const char* EventAccess::label(const Event& event) {
  return event.label_ ? event.label_.get() : "a command";
}

Event EventAccess::recorded() {
  return adopt(nullptr, literal_label(recorded_label));
}

bool EventAccess::is_recorded(const Event& event) {
  return event.label_.get() == recorded_label;
}

void EventAccess::refuse_recorded(const Event& event, std::string_view call) {
  if (!is_recorded(event)) return;
  throw InvalidArgument{
      fmt::format("{} cannot take the event of a recorded call, which runs only in a replay", call),
      "use the event that Queue::replay gives"};
}

// The specification makes a command's writes visible at a wait, and not at a query of its status.
cl_int poll(const Event& event) {
  const cl_int status = execution_status(event);
  const cl_event events[] = {event.native()};
  if (status == CL_COMPLETE && events[0] != nullptr) {
    check_event(clWaitForEvents(1, events), "clWaitForEvents", "waiting for", event);
  }
  return status;
}

void flush_queue_of(const Event& event) {
  device::check_not_forked();
  const cl_int status = execution_status(event);
  if (status < 0) throw_failure(event, status);
  if (status == CL_COMPLETE) return;
  cl_command_queue queue = nullptr;
  check_event(clGetEventInfo(event.native(), CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue),
                             &queue, nullptr),
              "clGetEventInfo", "asking after", event);
  if (queue != nullptr) check_event(clFlush(queue), "clFlush", "sending", event);
}

void wait_quietly(const Event& event) {
  const cl_event events[] = {event.native()};
  if (events[0] == nullptr) return;
  device::check_not_forked();
  const cl_int status = clWaitForEvents(1, events);
  if (status == CL_SUCCESS || status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
    // The event has the real cause, and not every driver's wait reports a failure.
    if (const cl_int own = execution_status(event); own < 0) throw_failure(event, own);
  }
  check_event(status, "clWaitForEvents", "waiting for", event);
}

// OpenCL has no timed wait, and a callback could run after the library has been unloaded, so this
// polls. Pauses grow with the time waited, which bounds both the load and the relative delay.
bool completes_within(const Event& event, std::chrono::duration<double> timeout) {
  using namespace std::chrono_literals;
  flush_queue_of(event);
  const auto start = std::chrono::steady_clock::now();
  while (!is_complete(event)) {
    const std::chrono::nanoseconds waited = std::chrono::steady_clock::now() - start;
    if (waited >= timeout) return false;
    std::this_thread::sleep_for(std::clamp<std::chrono::nanoseconds>(waited / 16, 1us, 2ms));
  }
  return true;
}

std::string format_timeout(std::chrono::duration<double> timeout) {
  return fmt::format("{:g} ms", std::chrono::duration<double, std::milli>{timeout}.count());
}

}  // namespace runtime

Event::Event(const Event& other)
    : first_{other.first_}, last_{other.native()}, label_{other.label_}, traps_{other.traps_} {
  if (first_ != nullptr) clRetainEvent(first_);
  if (last_ != nullptr) clRetainEvent(last_);
}

Event::Event(Event&& other) noexcept {
  take_over(other);
}

Event& Event::operator=(Event other) noexcept {
  release();
  take_over(other);
  return *this;
}

Event::~Event() {
  release();
}

void Event::take_over(Event& other) noexcept {
  first_ = std::exchange(other.first_, nullptr);
  traps_ = std::move(other.traps_);
  log_ = std::move(other.log_);
  if (log_) return log_->relocate(other, this);
  last_ = std::exchange(other.last_, nullptr);
  label_ = std::move(other.label_);
}

void Event::release() noexcept {
  if (log_) log_->relocate(*this, nullptr);
  if (first_ != nullptr) clReleaseEvent(first_);
  if (last_ != nullptr) clReleaseEvent(last_);
}

cl_event Event::native() const {
  if (log_) log_->settle();
  return last_;
}

Event Event::retain(cl_event event) {
  if (event != nullptr) device::check(clRetainEvent(event), "clRetainEvent", "wrapping a cl_event");
  return take(event);
}

Event Event::take(cl_event event) {
  return runtime::EventAccess::adopt(event, runtime::literal_label("the application's event"));
}

bool Event::done() const {
  runtime::EventAccess::refuse_recorded(*this, "Event::done");
  runtime::flush_queue_of(*this);
  if (!runtime::is_complete(*this)) return false;
  runtime::TrapWatch::report(*this);
  return true;
}

void Event::wait() const {
  runtime::EventAccess::refuse_recorded(*this, "Event::wait");
  runtime::wait_quietly(*this);
  runtime::TrapWatch::report(*this);
}

void Event::wait(std::chrono::duration<double> timeout) const {
  runtime::EventAccess::refuse_recorded(*this, "Event::wait");
  if (runtime::completes_within(*this, timeout)) return runtime::TrapWatch::report(*this);
  throw TimeoutError{fmt::format("{} is not complete after {}", runtime::EventAccess::label(*this),
                                 runtime::format_timeout(timeout)),
                     "wait longer, or see what is ahead of it with Queue::finish(timeout)"};
}

Timing Event::timing() const {
  runtime::EventAccess::refuse_recorded(*this, "Event::timing");
  if (native() == nullptr) return {};
  wait();
  const auto stamp = [&](cl_event event, cl_profiling_info stage) {
    cl_ulong nanoseconds = 0;
    runtime::check_event(
        clGetEventProfilingInfo(event, stage, sizeof nanoseconds, &nanoseconds, nullptr),
        "clGetEventProfilingInfo", "timing", *this);
    return std::chrono::nanoseconds{nanoseconds};
  };
  cl_event first = first_ != nullptr ? first_ : last_;
  return {stamp(first, CL_PROFILING_COMMAND_QUEUED), stamp(first, CL_PROFILING_COMMAND_SUBMIT),
          stamp(first, CL_PROFILING_COMMAND_START), stamp(last_, CL_PROFILING_COMMAND_END)};
}

}  // namespace weft
