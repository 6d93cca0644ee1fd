// Builds that run side by side. Each is an ordinary build on a thread of its own, with its key, its
// lock and its record, which leaves only the compiling to a worker.
#pragma once

#include <cstddef>
#include <functional>

#include <weft/context.hpp>

namespace weft::program {

/// While one lives, what its thread builds is compiled by workers.
class Background {
 public:
  Background();
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  ~Background();

  static bool is_on();

 private:
  bool was_on_;
};

/// How many programs the context can compile at once for the device; at least 1.
std::size_t parallel_builds(const Context& context, const Device& device);

/// Ends the idle ones now, so that their leaving spoils no timing.
void dismiss_workers(const Context& context);

/// Calls `task` with each number below `count`, in the background, and waits. A lone task, and all
/// in a context without workers, run here instead. After each, this thread calls `finished`.
/// Throws what `finished` or the lowest task threw, and then starts no more.
void run_side_by_side(const Context& context, const Device& device, std::size_t count,
                      const std::function<void(std::size_t)>& task,
                      const std::function<void(std::size_t)>& finished = {});

}  // namespace weft::program
