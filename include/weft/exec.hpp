#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include <weft/attributes.h>

namespace weft {

struct ExecOptions {
  /// By default WEFT_CACHE_DIR, else the user's cache.
  std::filesystem::path cache_directory{};
  /// Gets a trace of the program and its children. By default WEFT_TRACE, else there is none.
  std::filesystem::path trace{};
};

/// How a program ended, and what the layer saw of it and its children.
struct ExecResult {
  /// The exit status or, with `was_signalled`, the signal; on Windows, the unhandled exception.
  int code = 0;
  bool was_signalled = false;
  /// Why it could not be started. Empty if it was.
  std::string refusal{};

  bool used_opencl = false;
  /// Whether it is written for Weft. Its builds are then its own, and in none of the counts.
  bool used_weft = false;
  /// Each build, compilation or link for one device is in one of these.
  std::size_t hits = 0;
  std::size_t misses = 0;
  std::size_t uncached = 0;
  std::size_t failures = 0;
};

/// Runs any OpenCL program with Weft's loader layer, and waits for its end. `command` is the
/// program, looked up on PATH, and its arguments; no shell is involved. It has this process's
/// streams, and meanwhile gets the signals that are sent to this process, so one thread at a time
/// may call this. Throws FileError if the layer is not installed or the trace cannot be written.
WEFT_API ExecResult exec(const std::vector<std::string>& command, const ExecOptions& options = {});

}  // namespace weft
