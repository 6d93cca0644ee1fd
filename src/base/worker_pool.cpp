#include "base/worker_pool.hpp"

#include <system_error>

namespace weft::base {
namespace {

constexpr std::chrono::seconds patience_at_start{60};
/// NVIDIA's driver starts processes in turn, so that of sixteen none would be ready for two
/// seconds.
constexpr std::size_t max_starting = 2;

}  // namespace

WorkerPool::WorkerPool(Options options, Logger log)
    : options_{std::move(options)}, log_{std::move(log)} {}

WorkerPool::~WorkerPool() {
  const std::lock_guard lock{mutex_};
  is_closing_ = true;
  has_news_.notify_all();
}

std::optional<std::string> WorkerPool::ask(std::string_view request, Then then) {
  std::unique_lock lock{mutex_};
  auto answer = waiting_.emplace_back(Request{request, then}).answer.get_future();
  start_workers();
  has_news_.notify_one();
  lock.unlock();
  return answer.get();
}

void WorkerPool::start_workers() {
  while (free_workers_ < waiting_.size() && workers_ < max_workers_ && starting_ < max_starting) {
    threads_.remove_if([](const std::future<void>& thread) {
      return thread.wait_for(std::chrono::seconds{0}) == std::future_status::ready;
    });
    try {
      threads_.push_back(std::async(std::launch::async, &WorkerPool::run_worker, this));
      ++workers_;
      ++starting_;
      ++free_workers_;
    } catch (const std::system_error& error) {
      log_.info("a worker did not start: {}", error.what());
      max_workers_ = workers_;
    }
  }
  if (workers_ > 0) return;
  for (Request& request : waiting_) request.answer.set_value(std::nullopt);
  waiting_.clear();
}

void WorkerPool::run_worker() {
  std::string refusal;
  try {
    WorkerProcess worker{options_.arguments, options_.environment};
    refusal = worker.ask(options_.greeting, patience_at_start, is_closing_);
    if (refusal.empty()) {
      log_.info("started worker {}", worker.id());
      note_start();
      serve(worker);
    }
  } catch (const WorkerFailure& failure) {
    refusal = fmt::format("it {}", failure.what());
  } catch (const Error& error) {
    refusal = error.what();
  }
  if (!refusal.empty() && !is_closing_) log_.info("a worker did not start: {}", refusal);
  const std::lock_guard lock{mutex_};
  if (is_closing_) return;
  --workers_;
  if (!refusal.empty()) {
    --starting_;
    --free_workers_;
    max_workers_ = std::min(max_workers_, workers_);
  }
  start_workers();
}

void WorkerPool::note_start() {
  const std::lock_guard lock{mutex_};
  --starting_;
  if (!is_closing_) start_workers();
}

void WorkerPool::serve(WorkerProcess& worker) {
  while (auto request = next_request(worker)) {
    try {
      std::string answer = worker.ask(request->bytes, options_.patience, is_closing_);
      const std::lock_guard lock{mutex_};
      request->answer.set_value(std::move(answer));
      if (request->then == Then::leave) return;
      ++free_workers_;
    } catch (const std::exception&) {
      return request->answer.set_exception(std::current_exception());
    }
  }
}

std::optional<WorkerPool::Request> WorkerPool::next_request(WorkerProcess& worker) {
  std::unique_lock lock{mutex_};
  has_news_.wait_for(lock, options_.idle_time, [&] { return is_closing_ || !waiting_.empty(); });
  --free_workers_;
  // One that was killed while it was idle must not take a request down with it.
  if (waiting_.empty() || !worker.is_running()) return std::nullopt;
  Request request = std::move(waiting_.front());
  waiting_.pop_front();
  return request;
}

}  // namespace weft::base
