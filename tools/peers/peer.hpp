// What another library offers to the comparison.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include <weft/weft.hpp>

namespace peers {

using Milliseconds = std::chrono::duration<double, std::milli>;
using Indices = std::span<const std::size_t>;

/// One library's way to do one job, with its inputs on the device and its output full of NaN.
struct Contender {
  /// Does the job once, and says how long the whole call took to complete by the host's clock.
  std::function<Milliseconds()> run{};
  /// Reads these entries of the output.
  std::function<std::vector<float>(Indices)> read{};
  /// How long its threads go on spinning after a call, which would slow the next contender.
  Milliseconds spin{};
};

/// C (m x n) = A (m x k) * B (k x n), all row-major and dense.
struct GemmShape {
  std::size_t m, n, k;
};

/// Each job takes its inputs from `inputs.hpp`. A peer overrides the jobs that it can do.
class Peer {
 public:
  virtual ~Peer() = default;

  /// Its version, and any setting that bears on its speed.
  virtual std::string details() const = 0;

  virtual std::optional<Contender> gemm(const GemmShape& /*shape*/) { return {}; }
  virtual std::optional<Contender> add(std::size_t /*count*/) { return {}; }
  virtual std::optional<Contender> copy(std::size_t /*count*/) { return {}; }
};

/// A peer is not installed, or cannot use this device. `what()` says which.
class Absent : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// These put a peer on the queue's device, or throw Absent.
std::unique_ptr<Peer> open_openblas(weft::Queue& queue);
std::unique_ptr<Peer> open_clblast(weft::Queue& queue);
std::unique_ptr<Peer> open_cublas(weft::Queue& queue);
std::unique_ptr<Peer> open_pytorch(weft::Queue& queue);

/// For the many C calls that return 0 or an error's code.
inline void require_success(const char* call, int status) {
  if (status != 0) throw std::runtime_error{call + (" failed with code " + std::to_string(status))};
}

/// Makes a Contender's `run` of a function that returns once its work is complete.
template <class Job>
std::function<Milliseconds()> timed(Job job) {
  return [job]() mutable -> Milliseconds {
    const auto start = std::chrono::steady_clock::now();
    job();
    return std::chrono::steady_clock::now() - start;
  };
}

}  // namespace peers
