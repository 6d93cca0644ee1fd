// How `weft run` reports a launch that fails: as an error, and with --json as an object too.
#pragma once

#include <string>

#include "json.hpp"

namespace weft::cli {

class FailureReporter {
 public:
  /// Standard output must not be diverted now. It may be later.
  FailureReporter(std::string kernel, bool json);

  /// Writes the object, for an error that is about to be thrown.
  void announce(const std::string& problem, const Json& details = Json::object()) const;

  /// Reports both, and ends the process at once: a driver's exit handlers may wait for a kernel.
  [[noreturn]] void quit(const std::string& problem) const;

  /// On a CPU, a kernel that strays far takes the process down without a word, perhaps only later.
  /// From here on, that is reported in the same way.
  void catch_crashes() const;

 private:
  /// Empty without --json.
  std::string object_line(const std::string& problem, const Json& details = Json::object()) const;

  std::string kernel_;
  bool json_;
  /// Standard output. It stays open for a crash at exit.
  int output_;
};

}  // namespace weft::cli
