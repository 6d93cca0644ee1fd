// What the measurements of a device share.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <weft/queue.hpp>

namespace weft::profile {

using Word = std::uint32_t;
using Action = std::function<void()>;

/// The device under measurement.
struct BenchContext {
  explicit BenchContext(const Queue& callers);

  const DeviceInfo& device() const { return queue.device().info(); }
  const Context& context() const { return queue.context(); }

  /// Builds a file of cl_kernels/profile/.
  Program build(std::string_view file, std::vector<Define> defines) const;
  /// A power of two that the kernel takes as its group's size, and that is at most `wanted`.
  std::size_t group_for(const Kernel& kernel, std::size_t wanted = 256) const;
  /// Work-items that all run at once, and keep the device busy: on a CPU, one for each core.
  GridBlock one_wave(const Kernel& kernel) const;

  /// On the host's clock, until all that `enqueue` gave the queue is complete. Some drivers' own
  /// clocks give nonsense.
  double seconds(const Action& enqueue);
  /// The median for one call, after a warm-up. Calls that are short are timed in batches.
  double median_seconds(const Action& enqueue);

  /// In order and without profiling, whatever the caller's is.
  Queue queue;
  /// Whether the device wants the suite's `cpu` kind of kernel.
  bool is_cpu;
  /// Whether it is so slow that all work must be tiny.
  bool is_simulator;
  /// A power of two, well beyond its caches.
  std::size_t large_bytes;
};

Source profile_source(std::string_view file);

inline std::size_t items_of(const GridBlock& launch) {
  return launch.grid[0] * launch.block[0];
}

double median(std::vector<double> values);

/// Throws Error, naming `what`, unless word i is `expected(i)`. Of many words it takes a sample.
void check_words(std::string_view what, std::span<const Word> words,
                 const std::function<Word(std::size_t)>& expected);

}  // namespace weft::profile
