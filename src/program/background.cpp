#include "program/background.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <future>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "program/workers.hpp"

namespace weft::program {
namespace {

thread_local bool is_in_background = false;

/// While one thread loads a binary, another keeps its worker busy.
constexpr std::size_t threads_per_worker = 2;

/// Numbered tasks, which threads take in order.
class Batch {
 public:
  Batch(std::size_t count, const std::function<void(std::size_t)>& task, std::size_t threads)
      : task_{task}, failures_(count) {
    for (std::size_t i = 0; i < threads; ++i)
      threads_.push_back(std::async(std::launch::async, &Batch::work, this));
  }
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  ~Batch() { stop(); }

  /// Waits for one more to end, and gives its number.
  std::size_t next_finished() {
    std::unique_lock lock{mutex_};
    has_finished_.wait(lock, [&] { return !finished_.empty(); });
    const std::size_t number = finished_.front();
    finished_.pop_front();
    lock.unlock();
    if (!failures_[number]) return number;
    stop();
    std::rethrow_exception(*std::ranges::find_if(failures_, [](auto& one) { return bool{one}; }));
  }

 private:
  void work() {
    const Background background;
    for (std::size_t number = next_++; number < failures_.size(); number = next_++) {
      try {
        task_(number);
      } catch (...) {
        failures_[number] = std::current_exception();
      }
      const std::lock_guard lock{mutex_};
      finished_.push_back(number);
      has_finished_.notify_one();
    }
  }

  void stop() {
    next_ = failures_.size();
    threads_.clear();
  }

  const std::function<void(std::size_t)>& task_;
  std::vector<std::exception_ptr> failures_;
  std::atomic<std::size_t> next_ = 0;
  std::mutex mutex_;
  std::condition_variable has_finished_;
  std::deque<std::size_t> finished_;
  std::vector<std::future<void>> threads_;
};

}  // namespace

Background::Background() : was_on_{std::exchange(is_in_background, true)} {}

Background::~Background() {
  is_in_background = was_on_;
}

bool Background::is_on() {
  return is_in_background;
}

std::size_t parallel_builds(const Context& context, const Device& device) {
  return std::max<std::size_t>(Workers::of(*runtime::core_of(context)).limit(device), 1);
}

void dismiss_workers(const Context& context) {
  Workers::of(*runtime::core_of(context)).dismiss();
}

void run_side_by_side(const Context& context, const Device& device, std::size_t count,
                      const std::function<void(std::size_t)>& task,
                      const std::function<void(std::size_t)>& finished) {
  device::check_not_forked();
  const std::size_t workers = count > 1 ? Workers::of(*runtime::core_of(context)).limit(device) : 0;
  std::optional<Batch> batch;
  if (workers > 0) batch.emplace(count, task, std::min(count, threads_per_worker * workers));
  for (std::size_t i = 0; i < count; ++i) {
    if (!batch) task(i);
    const std::size_t number = batch ? batch->next_finished() : i;
    if (finished) finished(number);
  }
}

}  // namespace weft::program
