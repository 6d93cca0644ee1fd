#pragma once

#include <algorithm>

#include <weft/weft.hpp>

#include "support/support.hpp"

namespace weft::test {

/// A folder in which programs run, with a cache of its own.
struct Bench : TempDir {
  /// Added to each run's.
  std::vector<std::string> environment{"WEFT_CACHE_DIR=" + std::string{path() / "cache"}};

  Outcome run_here(std::vector<std::string> command) const {
    command.insert(command.begin(), {"env", "-C", path()});
    return run(command, environment);
  }

  Outcome exec(std::vector<std::string> command, std::vector<std::string> options = {}) const {
    options.insert(options.begin(), {built_program("weft"), "exec"});
    options.emplace_back("--");
    command.insert(command.begin(), options.begin(), options.end());
    return run_here(command);
  }

  std::vector<BuildRecord> records() const {
    return BuildLog{{.directory = path() / "cache"}}.read();
  }
};

inline std::vector<std::string> plain(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), built_program("tests/plain_opencl"));
  return arguments;
}

}  // namespace weft::test
