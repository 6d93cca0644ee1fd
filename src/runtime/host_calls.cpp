#include "runtime/host_calls.hpp"

#include <utility>

#include "runtime/event.hpp"

namespace weft::runtime {

Event HostCalls::add(std::function<void()> function, const std::function<Event(Call&)>& enqueue) {
  device::check_not_forked();
  const std::lock_guard lock{shared_->mutex};
  if (!thread_.joinable()) thread_ = std::thread{serve, shared_};
  Call call{.function = std::move(function)};
  Event done = enqueue(call);
  shared_->calls.push_back(std::move(call));
  ++shared_->unfinished;
  shared_->changed.notify_one();
  return done;
}

void HostCalls::serve(const std::shared_ptr<Shared>& shared) {
  while (true) {
    std::unique_lock lock{shared->mutex};
    shared->changed.wait(lock, [&] { return shared->stopping || !shared->calls.empty(); });
    if (shared->calls.empty()) return;
    Call call = std::move(shared->calls.front());
    shared->calls.pop_front();
    lock.unlock();
    try {
      wait_quietly(call.start);
      call.function();
    } catch (...) {
      const std::lock_guard failure_lock{shared->mutex};
      if (!shared->failure) shared->failure = std::current_exception();
    }
    --shared->unfinished;
    // Complete even after a failure: a failed event may make the whole context unusable.
    call.end.setStatus(CL_COMPLETE);
  }
}

void HostCalls::rethrow() {
  const std::lock_guard lock{shared_->mutex};
  if (shared_->failure) std::rethrow_exception(std::exchange(shared_->failure, nullptr));
}

void HostCalls::stop(bool wait) {
  if (!thread_.joinable()) return;
  if (!device::is_forked()) {
    const std::lock_guard lock{shared_->mutex};
    shared_->stopping = true;
    shared_->changed.notify_one();
    // An idle thread ends at once, and must have before the library can be unloaded.
    wait = wait || (shared_->unfinished == 0 && !is_caller());
  }
  wait ? thread_.join() : thread_.detach();
}

}  // namespace weft::runtime
