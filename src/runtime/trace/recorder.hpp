#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <mutex>

#include <weft/geometry.hpp>
#include <weft/trace.hpp>

#include "runtime/event.hpp"
#include "runtime/trace/chrome_writer.hpp"

namespace weft::runtime {

/// What a trace shows of a command: a launch's range, or a transfer's bytes. It leaves out others.
struct Work {
  std::optional<NDRange> range{};
  std::size_t bytes = 0;
};

namespace trace {

inline std::int64_t nanoseconds(
    std::chrono::steady_clock::time_point time = std::chrono::steady_clock::now()) {
  return std::chrono::nanoseconds{time.time_since_epoch()}.count();
}

/// A command whose times have not been read yet.
struct Command {
  cl::Event event;
  Label label;
  Work work;
  Span call;
};

/// One queue's part in a trace. Only the Recorder touches it.
struct QueueRecord {
  /// A track, and when its last slice ends. Commands that overlap need several.
  struct Row {
    Track track;
    std::int64_t free_from = 0;
  };

  std::string name;
  bool in_order = true;
  /// Whether times are cheaper to read once the newest command is complete.
  bool prefers_idle = false;
  bool is_open = true;
  std::deque<Command> pending{};
  std::size_t next_collection = 0;
  DeviceClock clock{};
  std::vector<Row> rows{};
};

/// A context's trace. Threads may share it.
class Recorder {
 public:
  /// Null unless the options or WEFT_TRACE ask for a trace.
  static std::unique_ptr<Recorder> open(const std::optional<TraceOptions>& options,
                                        const base::Logger& log);

  Recorder(const TraceOptions& options, const base::Logger& log);
  ~Recorder();

  /// The record is valid until it is closed.
  QueueRecord& open_queue(const Device& device, bool in_order);
  void close_queue(QueueRecord& queue);
  void add_command(QueueRecord& queue, Command command);
  /// To be called when the host has waited for a device. Brings the file up to date now and then.
  void note_wait();

  /// Commands are left out until each pause has been resumed.
  void pause() { ++pauses_; }
  void resume() { --pauses_; }

  void add_build(const BuildRecord& record, const Span& span);
  void add_range(std::string_view name, const Span& span);

  std::vector<TraceTotal> totals();
  std::string json();

 private:
  struct Tally {
    TraceTotal total;
    std::string quoted_name;
  };

  /// How a thread that exits reaches the recorder, which another may be destroying.
  struct ExitHook {
    explicit ExitHook(Recorder* owner) : recorder{owner} {}
    std::mutex mutex;
    Recorder* recorder;
  };

  Tally& count(TraceTotal::Kind kind, std::string_view name, const std::optional<Span>& span);
  void add_on_host(TraceTotal::Kind kind, std::string_view name, const Span& span,
                   std::string_view arguments);
  bool write_if_complete(QueueRecord& queue, const Command& command);
  void write(QueueRecord& queue, const Command& command, std::optional<Span> span,
             std::string_view doubt);
  void collect(QueueRecord& queue);
  void catch_up();

  std::shared_ptr<ExitHook> exit_hook_ = std::make_shared<ExitHook>(this);
  std::atomic<int> pauses_ = 0;
  std::mutex mutex_;
  ChromeWriter writer_;
  std::list<QueueRecord> queues_;
  std::size_t queues_opened_ = 0;
  std::int64_t caught_up_at_ = 0;
  /// By kind, then by name.
  std::array<std::map<std::string, Tally, std::less<>>, 4> tallies_;
};

}  // namespace trace
}  // namespace weft::runtime
