#include "runtime/command_log.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "base/text.hpp"

namespace weft::runtime {

void CommandLog::settle() {
  const std::lock_guard lock{mutex_};
  settle_locked();
}

void CommandLog::settle_locked() {
  if (deferred_ == nullptr) return;
  device::check_not_forked();
  cl::Event marker;
  if (const cl_int status = queue_.enqueueMarkerWithWaitList(nullptr, &marker);
      status != CL_SUCCESS) {
    device::throw_driver_error(status, "clEnqueueMarkerWithWaitList",
                               fmt::format("marking the end of {}", deferred_->label_.get()));
  }
  deferred_->last_ = std::exchange(marker(), nullptr);
  deferred_ = nullptr;
}

Event CommandLog::add(cl_event event, const Label& label) {
  Event added = EventAccess::adopt(event, label);
  {
    const std::lock_guard lock{mutex_};
    ring_[count_++ % ring_.size()] = {label, cl::Event{event, true}};
    if (event == nullptr) {
      settle_locked();  // Another thread's launch may have come between.
      added.log_ = shared_from_this();
      deferred_ = &added;
    }
  }
  return added;
}

void CommandLog::complete_up_to(std::size_t count) {
  const std::lock_guard lock{mutex_};
  complete_ = std::max(complete_, count);
}

std::size_t CommandLog::settled_count() {
  const std::lock_guard lock{mutex_};
  settle_locked();
  return count_;
}

void CommandLog::relocate(Event& from, Event* to) noexcept {
  const std::lock_guard lock{mutex_};
  if (deferred_ == &from) deferred_ = to;
  if (to == nullptr) return;
  to->last_ = std::exchange(from.last_, nullptr);
  to->label_ = std::move(from.label_);
}

std::string CommandLog::describe_unfinished(bool in_order) {
  const std::lock_guard lock{mutex_};
  const std::size_t oldest = std::max(complete_, count_ - std::min(count_, ring_.size()));
  std::vector<std::pair<std::string, std::size_t>> runs;
  if (oldest > complete_) runs.emplace_back("earlier commands", 1);
  for (std::size_t i = oldest; i < count_; ++i) {
    const auto& [label, event] = ring_[i % ring_.size()];
    if (event.get() != nullptr &&
        event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() == CL_COMPLETE) {
      if (in_order) runs.clear();
      continue;
    }
    if (runs.empty() || runs.back().first != label.get()) runs.emplace_back(label.get(), 0);
    ++runs.back().second;
  }
  if (runs.empty()) return "commands that the application enqueued itself";
  return base::join(runs, ", ", [](const auto& run) {
    return run.second == 1 ? run.first : fmt::format("{} ({} times)", run.first, run.second);
  });
}

}  // namespace weft::runtime
