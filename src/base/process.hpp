#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace weft::base {

/// A program to run under watch. It starts afresh and is never a bare fork, in which a driver's
/// threads would be missing.
struct ChildCommand {
  /// The program, looked up on PATH, and its arguments. No shell is involved.
  std::vector<std::string> arguments{};
  /// NAME=value, on top of this process's environment.
  std::vector<std::string> environment{};
  /// The child is killed once it has reported nothing for this long. Printing does not count.
  std::chrono::milliseconds patience{};
  /// Whether it writes to this process's standard output and error, rather than to its result.
  bool shares_output = false;
  /// Whether its result has all of that output, as for a compiler, whose first error matters most.
  bool keeps_all_output = false;
};

struct ChildResult {
  enum class End { exited, signalled, timed_out };

  End end = End::exited;
  /// The exit status, or the signal; on Windows, the unhandled exception.
  int code = 0;
  /// What the child gave to `report_to_parent`.
  std::string report{};
  /// The last few KiB of its standard output and error.
  std::string output{};
};

/// Runs the command to its end. Throws Error if it cannot be started.
ChildResult run_child(const ChildCommand& command);

/// The arguments that start this program again as it was started.
std::vector<std::string> own_command_line();

/// For the child, first of all: it will end with its parent and leave no core file. False if
/// there is no channel to report on, because something other than `run_child` started it.
bool attach_to_parent();

/// Unbuffered, so that what was reported survives a crash.
void report_to_parent(std::string_view bytes);

/// How a child ended by itself, as "exited with status 1" or "ended on signal 6, Aborted".
std::string describe_end(ChildResult::End end, int code);

/// As "signal 11, Segmentation fault" or "exception 0xC0000005, access violation".
std::string describe_signal(int signal);

/// Whether this process's user and groups may open the file for both.
bool may_read_and_write(const std::filesystem::path& path);

}  // namespace weft::base
