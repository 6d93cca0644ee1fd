#pragma once

#include <mutex>
#include <string>
#include <vector>

#include <weft/weft.hpp>

#include "support/device.hpp"

namespace weft::test {

/// Keeps a log's lines, which come from any thread.
class LogLines {
 public:
  LogOptions options() {
    return {LogLevel::info, [this](LogLevel, std::string_view line) {
              const std::lock_guard lock{mutex_};
              lines_.emplace_back(line);
            }};
  }

  /// What follows `start` in each line that has it.
  std::vector<std::string> after(std::string_view start) {
    const std::lock_guard lock{mutex_};
    std::vector<std::string> rests;
    for (const std::string& line : lines_) {
      if (const std::size_t at = line.find(start); at != std::string::npos)
        rests.push_back(line.substr(at + start.size()));
    }
    return rests;
  }
  std::size_t count(std::string_view part) { return after(part).size(); }
  std::size_t workers() { return count("started worker "); }

 private:
  std::mutex mutex_;
  std::vector<std::string> lines_;
};

/// Contexts with a cache of their own, and one log.
struct WorkerFixture {
  TempDir folder;
  LogLines log;

  CacheOptions cache(bool enabled = true) const {
    return {.directory = folder / "cache", .enabled = enabled};
  }
  Queue queue(const WorkerOptions& workers = {.count = 2}, bool is_cached = true) {
    return Queue{Context{select_device(),
                         {.cache = cache(is_cached), .log = log.options(), .workers = workers}}};
  }
};

inline bool is_pocl() {
  return select_device().info().platform.name == "Portable Computing Language";
}

/// Writes its number to every item.
inline Source filling_with(int number) {
  return {fmt::format("kernel void fill(global int* x) {{ x[get_global_id(0)] = {}; }}", number),
          fmt::format("fill{}.cl", number)};
}

inline int filled_by(Queue& queue, const Program& program) {
  const auto x = queue.upload(std::vector{0});
  queue.launch(program.kernel("fill"), Items{1}, x);
  return queue.download(x).at(0);
}

/// Clang's own way to crash.
inline constexpr const char* crashing_source = "#pragma clang __debug crash\nkernel void k() {}\n";

}  // namespace weft::test
