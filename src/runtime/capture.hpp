// While a thread records or prepares on a queue, its calls go to a Capture and not to the driver.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <span>
#include <string_view>
#include <thread>
#include <vector>

#include <weft/queue.hpp>

namespace weft::runtime {

/// Enqueues something, and owns all that it needs for that.
using Enqueue = std::function<Event(Queue&)>;

/// It gets calls that have been checked.
class Capture {
 public:
  virtual ~Capture() = default;

  virtual Event launch(const Kernel& kernel, const Geometry& geometry,
                       std::span<const Argument> arguments) = 0;
  virtual Event fill(const RawBuffer& buffer, std::span<const std::byte> pattern) = 0;
  virtual Event copy(const RawBuffer& from, const RawBuffer& to) = 0;
  /// Any other command. `name` is a literal.
  virtual Event other(std::string_view name, Enqueue enqueue) = 0;
  /// For a call that only waits for the device. It throws, or else the call is left out.
  virtual void wait(std::string_view call) = 0;
  /// For one that gives the host what the device has computed.
  [[noreturn]] virtual void refuse(std::string_view call) const = 0;
  /// What stands for the commands so far.
  virtual Event mark() const = 0;
};

/// Those of one queue.
class Captures {
 public:
  /// For as long as it lives, the thread that made it is captured.
  class Scope {
   public:
    Scope(Captures& captures, Capture& capture);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Captures& captures_;
    Capture& capture_;
  };

  /// The calling thread's innermost; null if it has none.
  Capture* current() const { return is_empty_.load(std::memory_order_relaxed) ? nullptr : find(); }

  /// Throws InvalidArgument, naming the call, if this thread is captured.
  void refuse(std::string_view call) const {
    if (const Capture* capture = current()) capture->refuse(call);
  }
  /// Whether a call that only waits is to be left out. It may throw instead.
  bool skip_wait(std::string_view call) const {
    Capture* capture = current();
    if (capture != nullptr) capture->wait(call);
    return capture != nullptr;
  }

 private:
  struct Entry {
    std::thread::id thread;
    Capture* capture;
  };

  Capture* find() const;

  mutable std::mutex mutex_;
  std::vector<Entry> entries_;
  std::atomic<bool> is_empty_ = true;
};

}  // namespace weft::runtime
