#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <weft/attributes.h>
#include <weft/cache_options.hpp>
#include <weft/output_file.hpp>

namespace weft {

/// Values for tunable parameters, by name.
using Settings = std::map<std::string, std::int64_t, std::less<>>;

/// As "ROWS=4 TILE=16".
WEFT_API std::string to_string(const Settings& settings);

/// What `suite::tune` and `TunableKernel::tune` share. Both keep their result in the cache folder,
/// where later calls find it, and both go on where an earlier search of the same problem stopped.
namespace tuning {

struct Parameter {
  std::string name{};
  std::vector<std::int64_t> values{};
};

enum class Outcome { timed, not_built, not_launched, wrong, crashed, hung };

WEFT_API std::string_view to_string(Outcome outcome);

struct Candidate {
  Settings settings{};
  Outcome outcome = Outcome::timed;
  /// If it was timed: its ratio to the best of its day, which ran beside it, times that one's time.
  double ms = 0;
  /// Otherwise, what went wrong.
  std::string failure{};
  /// Its name, if it is one of `Result::variants`.
  std::string variant{};
};

struct Result {
  /// As "gemm/portable", or a kernel's name and a digest of its source.
  std::string kernel{};
  /// The problems that the result will be used for.
  std::string shape_class{};
  Settings start{};
  Settings best{};
  double start_ms = 0;
  double best_ms = 0;
  /// In the order in which they were tried. The first `resumed` are from earlier runs.
  std::vector<Candidate> candidates{};
  std::size_t resumed = 0;
  /// Candidates that a constraint or a planner ruled out before any build.
  std::size_t pruned = 0;
  std::chrono::duration<double> spent{};
  /// Whether the search came to its own end, so that more time would add nothing.
  bool is_finished = false;
  /// If `suite::tune` had a choice, the variants that it tried first, each with its tuned values.
  /// `kernel` names the winner.
  std::vector<Candidate> variants{};
};

struct Options {
  /// For this run. The candidate under way and a last timing may overrun it.
  std::chrono::duration<double> budget = std::chrono::minutes{1};
  /// Tries every candidate, in order.
  bool exhaustive = false;
  /// Forgets what earlier runs tried.
  bool afresh = false;
  /// Gets the result so far after each of its `candidates`, and stops the search by giving false.
  std::function<bool(const Result&)> progress{};
};

/// Lets a program that tunes survive its candidates. Call it first of all. It runs the same command
/// line as a worker process, and again whenever a candidate crashes that or keeps it silent for
/// `patience`, and gives the worker's exit status. In the worker it gives nothing, at once.
/// Throws Error if the worker fails in that way outside a candidate.
WEFT_API std::optional<int> supervise(std::chrono::duration<double> patience);

/// A result as it is kept.
struct Saved {
  std::string kernel{};
  std::string shape_class{};
  std::string device{};
  std::string driver{};
  Settings settings{};
  double start_ms = 0;
  double best_ms = 0;
  /// If it is a choice among variants, the winner. `kernel` is then the operation.
  std::string variant{};
};

/// The results in a cache folder. These calls throw FileError.
WEFT_API std::vector<Saved> saved(const CacheOptions& cache = {});
/// Writes them all to one file, for `import_file` or `TuningOptions::files`. Gives their number.
/// Throws OverwriteError rather than replace a file of another kind.
WEFT_API std::size_t export_file(const std::filesystem::path& file, const CacheOptions& cache = {});
/// The same, to a file that was opened for `results_kind()` or for any kind.
WEFT_API std::size_t export_file(const OutputFile& file, const CacheOptions& cache = {});
WEFT_API FileKind results_kind();
WEFT_API std::size_t import_file(const std::filesystem::path& file, const CacheOptions& cache = {});
/// Removes the results and the searches behind them.
WEFT_API std::size_t forget(const CacheOptions& cache = {});

}  // namespace tuning
}  // namespace weft
