#pragma once

#include <string>
#include <vector>

#include <weft/queue.hpp>

#include "support/device.hpp"
#include "tuning/store.hpp"

namespace weft::test {

/// A cache folder of a test's own, and the warnings about it.
struct TuningFolder {
  TempDir dir;
  std::string warnings;

  CacheOptions cache() const { return {.directory = dir / "cache é", .enabled = false}; }
  LogOptions log() {
    return {.sink = [this](LogLevel, std::string_view line) { warnings.append(line) += '\n'; }};
  }
  tuning::Store store() {
    return tuning::Store::make(cache::resolve(cache()), base::Logger{log()});
  }
  Queue queue(const TuningOptions& tuning = {}) {
    return Queue{Context{select_device(), {.cache = cache(), .log = log(), .tuning = tuning}}};
  }

  std::vector<std::filesystem::path> files(std::string_view extension) const {
    std::vector<std::filesystem::path> found;
    for (const auto& entry : std::filesystem::directory_iterator{cache().directory / "tuning"}) {
      if (entry.path().extension() == extension) found.push_back(entry.path());
    }
    return found;
  }
};

inline const tuning::Candidate& candidate_with(const tuning::Result& result,
                                               const Settings& settings) {
  const auto found = std::ranges::find(result.candidates, settings, &tuning::Candidate::settings);
  REQUIRE(found != result.candidates.end());
  return *found;
}

}  // namespace weft::test
