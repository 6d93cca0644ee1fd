#pragma once

#include <optional>
#include <string>

#include <weft/tuning.hpp>

namespace weft::tuning {

/// Whose doing it would be if the process ended now.
enum class Suspect : char { nobody = '.', challenger = 'c', best = 'b' };

struct WorkerEnd {
  Suspect suspect;
  Outcome outcome;
  std::string failure;
  /// What the supervisor waited in vain.
  std::chrono::duration<double> lost{};
};

/// A search's line to `supervise`. Without a supervisor it does nothing.
class Watchdog {
 public:
  Watchdog();

  bool is_supervised() const { return is_supervised_; }
  /// The same for all the workers of one supervisor, and otherwise new.
  const std::string& run() const { return run_; }
  /// How the worker before this one ended.
  std::optional<WorkerEnd> last_end() const;

  /// Shows a sign of life. It is cheap to call often.
  void beat(Suspect suspect);
  /// Ends this process if it is a worker, for a new one to go on.
  void make_way();

 private:
  bool is_supervised_;
  std::string run_;
  std::optional<Suspect> told_;
  std::chrono::steady_clock::time_point last_beat_;
};

}  // namespace weft::tuning
