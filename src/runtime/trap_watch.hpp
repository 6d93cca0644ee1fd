#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "runtime/event.hpp"

namespace weft::runtime {

struct QueueState;
struct SpareRecords;

/// What the first thread of a launch to stop leaves behind: see cl_kernels/cuda/trap.cl.
struct TrapRecord {
  /// 0 if no thread has stopped.
  std::uint32_t trap = 0;
  std::array<std::uint32_t, 3> block{};
  std::array<std::uint32_t, 3> thread{};
};

/// Puts a record into words. It must not own a context, whose pool holds events.
using ExplainTrap = std::function<std::string(const TrapRecord&)>;

/// The launches of one queue that may trap, until a wait has found out whether they did.
///
/// OpenCL gives a kernel no way to fail its own command. So each such launch gets a small buffer,
/// which is mapped behind it, and which the host reads once it has seen the launch complete.
class TrapWatch : public std::enable_shared_from_this<TrapWatch> {
 public:
  TrapWatch();

  /// `enqueue` launches the kernel with the record that it is given.
  Event launch(QueueState& queue, std::shared_ptr<const ExplainTrap> explain,
               const std::function<Event(cl_mem record)>& enqueue);

  /// Lets a wait for a new command report the launches before it.
  void stamp(Event& event) {
    if (is_watching_) event.traps_ = {shared_from_this(), count_, nullptr};
  }
  /// Watches the launches before an event too, which may be of another queue.
  void follow(const Event& event);

  /// These throw KernelError for the first complete launch that has trapped, and report all such
  /// launches by that. One that has been reported throws again only for its own event.
  void report() { report(count_, nullptr); }
  static void report(const Event& event);

  /// Gives the records back to the driver. True if that has enqueued commands.
  bool close();

 private:
  struct Entry {
    std::size_t number;
    std::shared_ptr<WatchedLaunch> launch;
  };

  std::size_t add(std::shared_ptr<WatchedLaunch> launch);
  void forget_finished();
  void report(std::size_t count, const std::shared_ptr<WatchedLaunch>& own);

  std::mutex mutex_;
  std::deque<Entry> watched_;
  std::atomic<bool> is_watching_ = false;
  std::atomic<std::size_t> count_ = 0;
  std::shared_ptr<SpareRecords> spares_;
};

}  // namespace weft::runtime
