#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <future>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/log.hpp"
#include "base/worker_process.hpp"

namespace weft::base {

/// Processes that start when requests are waiting, and end when they have been idle for a while.
/// A request goes to whichever is ready first. Each has a thread here, which starts and reaps it.
class WorkerPool {
 public:
  struct Options {
    /// As in ChildCommand. The program calls `serve_parent`.
    std::vector<std::string> arguments{};
    std::vector<std::string> environment{};
    /// A worker's first request. It answers with nothing, or with why it cannot serve.
    std::string greeting{};
    std::size_t max_workers = 1;
    /// For one answer.
    std::chrono::duration<double> patience = std::chrono::minutes{1};
    std::chrono::milliseconds idle_time = std::chrono::seconds{2};
  };

  /// What becomes of the worker that has answered.
  enum class Then { stay, leave };

  WorkerPool(Options options, Logger log);
  /// Kills the workers. No request may be under way.
  ~WorkerPool();

  /// Blocks, and any number of threads may call it. Nothing if no worker can be started. Throws
  /// WorkerFailure if the one that took the request crashes or hangs.
  std::optional<std::string> ask(std::string_view request, Then then = Then::stay);

 private:
  struct Request {
    std::string_view bytes;
    Then then;
    std::promise<std::optional<std::string>> answer{};
  };

  /// The caller holds the mutex.
  void start_workers();
  void run_worker();
  void note_start();
  void serve(WorkerProcess& worker);
  /// Nothing if the worker is to leave.
  std::optional<Request> next_request(WorkerProcess& worker);

  const Options options_;
  const Logger log_;
  std::mutex mutex_;
  std::condition_variable has_news_;
  std::deque<Request> waiting_;
  /// Lowered whenever one fails to start, as when a device has no room for another context.
  std::size_t max_workers_ = options_.max_workers;
  std::size_t workers_ = 0, starting_ = 0;
  /// Those that are starting or idle.
  std::size_t free_workers_ = 0;
  std::atomic<bool> is_closing_ = false;
  /// Last, so that they are joined first.
  std::list<std::future<void>> threads_;
};

}  // namespace weft::base
