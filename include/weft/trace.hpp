#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <weft/context.hpp>

namespace weft {

/// All that went by one name in a trace.
struct TraceTotal {
  enum class Kind { kernel, transfer, build, range };

  Kind kind = Kind::kernel;
  std::string name{};
  std::size_t count = 0;
  /// How many of those are in none of the times, since the driver gave none that made sense.
  std::size_t untimed = 0;
  double total_ms = 0;
  double min_ms = 0;
  double max_ms = 0;
  /// Of transfers.
  std::size_t bytes = 0;
};

WEFT_API std::string_view to_string(TraceTotal::Kind kind);

/// As a table, with a line for each.
WEFT_API std::string to_string(const std::vector<TraceTotal>& totals);

/// What a context has done, and when. It records nothing unless the context was made with
/// `ContextOptions::trace`, or WEFT_TRACE names a file. Commands appear once they are complete.
class WEFT_API Trace {
 public:
  /// A stretch of the calling thread's time, from its making to its destruction. Ranges may nest.
  class WEFT_API Range {
   public:
    Range(const Trace& trace, std::string_view name);
    Range(const Range&) = delete;
    Range& operator=(const Range&) = delete;
    ~Range();

   private:
    Context context_;
    std::string name_;
    std::chrono::steady_clock::time_point start_;
  };

  /// Keeps the commands that any thread enqueues during its life out of the trace, such as a
  /// warm-up. Pauses may nest.
  class WEFT_API Pause {
   public:
    explicit Pause(const Trace& trace);
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause();

   private:
    Context context_;
  };

  explicit Trace(const Context& context) : context_{context} {}

  bool is_on() const;

  [[nodiscard]] Range range(std::string_view name) const { return {*this, name}; }
  [[nodiscard]] Pause pause() const { return Pause{*this}; }

  /// Since the context was made: the kernels first, each kind by its total time.
  std::vector<TraceTotal> totals() const;

  /// The latest events, in Chrome's trace format. This also brings the trace's file up to date.
  std::string json() const;

 private:
  Context context_;
};

}  // namespace weft
