#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <weft/quantized.hpp>
#include <weft/queue.hpp>
#include <weft/tuning.hpp>
#include <weft/view.hpp>

/// The kernel suite as a whole: what it holds, and whether it is right and fast on a device.
///
/// Each operation, in <weft/ops/>, enqueues its work and gives an event. Its first call for a new
/// shape plans the work, and may build programs; a repeated call allocates nothing. A mistake
/// throws InvalidArgument.
namespace weft::suite {

struct OperationInfo {
  std::string name{};
  /// What a benchmark's shape means, as "MxNxK".
  std::string shape_form{};
  /// The preferred one first. Each call takes the first that suits its device and its problem,
  /// unless `tune` has found a faster one.
  std::vector<std::string> variants{};
  /// Its benchmarks besides the plain one, such as "causal".
  std::vector<std::string> forms{};
};

WEFT_API std::vector<OperationInfo> operations();

struct BenchOptions {
  /// By default, one that keeps the device busy.
  std::vector<std::size_t> shape{};
  /// By default, the operation's own: f32, or an integer type for keys and bytes.
  std::optional<Scalar> type{};
  /// One of the operation's forms; by default its plain benchmark.
  std::string form{};
  /// By default, all that suit the device.
  std::string variant{};
  /// For the one variant that is named. With any, tuned values are left aside.
  Settings settings{};
  /// By default, as many as take about a second.
  std::size_t repeats = 0;
  /// For the operations that take quantised weights. `type` is then that of the other operands,
  /// and by default f16.
  std::optional<Quantization> weights{};
};

struct BenchResult {
  std::string operation{};
  std::vector<std::size_t> shape{};
  Scalar type = Scalar::f32;
  std::string form{};
  std::string variant{};
  Settings settings{};
  /// Why the result is wrong, in which case it was not timed. Empty if it was verified.
  std::string failure{};
  /// Of the whole call to its completion, on the host's clock, with the data on the device.
  double median_ms = 0;
  double min_ms = 0;
  std::size_t repeats = 0;
  /// The work that one call must do.
  double flops = 0;
  double bytes = 0;
  std::optional<Quantization> weights{};
};

/// Checks and then times an operation on random data. The variant that users get comes first.
WEFT_API std::vector<BenchResult> bench(Queue& queue, std::string_view operation,
                                        const BenchOptions& options = {});

/// Times the variants that suit a benchmark, and searches the fastest one's parameters from the
/// values in use. Given a variant or settings, it only searches that variant or else the one that
/// users get, from those settings. Blocks. Later calls on problems of the same class use the
/// results.
WEFT_API tuning::Result tune(Queue& queue, std::string_view operation,
                             const BenchOptions& benchmark = {},
                             const tuning::Options& options = {});

struct CheckOptions {
  /// By default, all that suit the device.
  std::string variant{};
  /// Leaves out the large cases, which a simulator would take hours over.
  bool small_only = false;
};

struct CheckResult {
  std::string variant{};
  /// The case, in words.
  std::string description{};
  /// What went wrong. Empty if the case passed.
  std::string failure{};
};

/// Runs an operation's contract: each variant against the reference, on every case that it takes.
WEFT_API std::vector<CheckResult> check(Queue& queue, std::string_view operation,
                                        const CheckOptions& options = {});

}  // namespace weft::suite
