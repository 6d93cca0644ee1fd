#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <weft/suite.hpp>

/// The most that a device can do, and how near to that a kernel comes.
namespace weft::roofline {

/// A multiply-add counts as two operations, for integers too.
struct ComputeRoof {
  Scalar type = Scalar::f32;
  double gflops = 0;
  /// Where the figure comes from, such as "multiply-add chains".
  std::string method{};
};

/// Global memory's rates, in GB/s, while a kernel keeps to so many bytes. A copy, and an update in
/// place, count what is read and what is written.
struct MemoryRoof {
  std::size_t working_set_bytes = 0;
  double read = 0;
  double write = 0;
  double copy = 0;
  double update = 0;
};

/// Between the host and the device, in GB/s.
struct Transfers {
  double upload = 0;
  double download = 0;
};

struct Roofs {
  std::string device{};
  std::string driver{};
  /// f32 first, then the other types that the device has arithmetic for, once each.
  std::vector<ComputeRoof> compute{};
  /// From what fits the nearest cache to what fits none.
  std::vector<MemoryRoof> memory{};
  double local_gbytes_per_s = 0;
  /// With ordinary memory on the host, and with Pinned.
  Transfers pageable{};
  Transfers pinned{};
  /// An empty kernel, from the call until the host sees it complete.
  double launch_latency_us = 0;
  /// The same for each of many that are enqueued without a wait.
  double launch_interval_us = 0;
  /// For f32 operands that tensor cores may round to TF32, where there are such.
  std::optional<ComputeRoof> tf32{};

  /// A type without a roof of its own is worked on as f32, or as i32 if it is an integer.
  WEFT_API const ComputeRoof& compute_for(Scalar type) const;
  /// The most that any kind of traffic reached, from the last working set within this size on.
  /// Updates count only for a job that `revisits` its memory.
  WEFT_API double gbytes_per_s_for(double working_set_bytes, bool revisits = false) const;
};

/// Measures the queue's device, which should be idle, and remembers the result in the context's
/// cache folder. Blocks for a few seconds. Throws Error if a kernel's result is wrong.
WEFT_API Roofs measure(const Queue& queue);

/// What is remembered for this device and driver, or else `measure(queue)`.
WEFT_API Roofs roofs(const Queue& queue);

/// A job, and the time that it took.
struct Point {
  double flops = 0;
  double bytes = 0;
  Scalar type = Scalar::f32;
  double milliseconds = 0;
  /// The memory that it touches. By default `bytes`, as if it touched each byte once.
  std::optional<double> working_set_bytes{};
  /// The share of the device that its work-items can keep busy; 1 or more if they suffice.
  double fill = 1;
  bool allows_tf32 = false;
};

WEFT_API Point point_of(const suite::BenchResult& result);

enum class Bound { memory, compute, launches, too_small };

/// As "memory" or "too small".
WEFT_API std::string_view to_string(Bound bound);

struct Verdict {
  /// Operations a byte; infinite for a job that moves none.
  double intensity = 0;
  /// The lower of the two roofs at that intensity: `memory` or `compute`.
  Bound roof = Bound::memory;
  /// The job's rate over that roof's.
  double share = 0;
  /// The two roofs that apply to the job.
  double roof_gflops = 0;
  double roof_gbytes_per_s = 0;
  /// What holds the job back: its roof, unless it is too short or too narrow to come near that.
  Bound bound = Bound::memory;
  /// All this in a sentence.
  std::string text{};
};

/// Touches no device. Throws InvalidArgument for a count that is negative or not finite, for a time
/// that is not above zero, and for roofs without a compute or a memory roof.
WEFT_API Verdict judge(const Roofs& roofs, const Point& point);

}  // namespace weft::roofline
