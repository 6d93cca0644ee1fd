// A thin face on CLI11, which is slow to compile and therefore included by one file only.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <weft/context.hpp>
#include <weft/doctor.hpp>
#include <weft/error.hpp>

namespace CLI {
class App;
}

#include "system.hpp"

namespace weft::cli {

enum ExitStatus { done = 0, job_failed = 1, wrong_usage = 2, no_device = 3 };

/// The command line is wrong in a way that its parser could not see.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// The options that every subcommand takes.
struct Common {
  std::string device_selector;
  std::string cache_dir;
  bool json = false;

  CacheOptions cache() const { return {.directory = to_path(cache_dir)}; }

  /// These start the drivers, and survive one that crashes or hangs meanwhile.
  std::vector<Device> devices() const;
  Device device() const;
  /// Unless a device is named, one that refuses a context gives way to the next, with a warning.
  Context context(const CacheOptions& cache) const;
  Context context() const { return context(cache()); }

  /// How to probe drivers with the tool itself. Throws UsageError, naming `what`.
  DoctorOptions doctor_options(double seconds, std::string_view what) const;
};

/// The tool or one of its subcommands. Options are stored in the targets given, which must live
/// until the action has run. A name without dashes is positional.
class Command {
 public:
  using Action = std::function<ExitStatus(const Common&)>;

  /// The tool itself.
  Command(const std::string& summary, const std::string& examples);

  /// `examples` ends the subcommand's help.
  Command subcommand(const std::string& name, const std::string& summary,
                     const std::string& examples);

  Command& flag(const std::string& names, bool& target, const std::string& help);
  /// T is std::string, std::size_t, double, an optional of one of them, or a vector of strings.
  template <class T>
  Command& option(const std::string& names, T& target, const std::string& value_name,
                  const std::string& help);
  template <class T>
  Command& required(const std::string& names, T& target, const std::string& value_name,
                    const std::string& help);
  /// A subcommand's last words, after `--`, just as they are.
  Command& command_line(std::vector<std::string>& target, const std::string& help);
  Command& action(Action action);

  /// Parses the command line and runs the action that it chooses. Throws what that throws.
  ExitStatus run(int argc, const char* const* argv);

 private:
  struct Tool;
  Command(std::shared_ptr<Tool> tool, CLI::App* app) : tool_{std::move(tool)}, app_{app} {}

  std::shared_ptr<Tool> tool_;
  CLI::App* app_;
};

/// A whole number in decimal. Throws UsageError, naming `what`.
std::size_t parse_count(std::string_view text, std::string_view what);

/// One or more of them, with 'x' or ',' between.
std::vector<std::size_t> parse_counts(std::string_view text, std::string_view what);

/// One to three of them.
Extent parse_extent(std::string_view text, std::string_view what);

}  // namespace weft::cli
