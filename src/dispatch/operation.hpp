// The suite's seam. Whatever is described here is tested and timed without a line elsewhere.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dispatch/host_array.hpp"
#include "dispatch/plan.hpp"

namespace weft::dispatch {

/// One way to carry out an operation. It sees only valid problems that have some output.
struct Variant {
  std::string_view name;
  /// Why it cannot solve this problem on this device; empty if it can.
  std::string (*why_not)(const Problem&, const DeviceInfo&);
  Plan (*plan)(const Problem&, Planner&);
  /// Whether its plans have such steps. It is then passed over wherever the step is off.
  bool uses_hopper_step = false;
};

/// Common answers for `Variant::why_not`.
std::string runs_anywhere(const Problem& problem, const DeviceInfo& device);
std::string needs_cpu(const Problem& problem, const DeviceInfo& device);
std::string needs_ptx(const Problem& problem, const DeviceInfo& device);
std::string needs_hopper(const Problem& problem, const DeviceInfo& device);

/// A problem to test or time, on random data.
struct Case {
  std::string description{};
  Problem problem{};
  Scalars scalars{};
  /// Whether the outputs' old contents count. If not, they start as NaN.
  bool reads_outputs = false;
  /// Too much work for a simulator.
  bool is_large = false;
  /// Whether an output may rightly hold NaN. Otherwise that shows an element that was not written.
  bool yields_nan = false;
  /// Changes the random data into what the case is about: valid indices, say, or equal keys.
  std::function<void(std::span<HostArray> operands)> fill{};
  /// Takes the place of the operation's reference or judge, for a case that computes something
  /// else.
  std::function<std::string(std::span<const HostArray> before, std::span<const HostArray> after)>
      judge{};
};

/// What `weft bench` was asked for.
struct Benchmark {
  std::span<const std::size_t> shape;
  Scalar type;
  /// One of the operation's forms, or empty.
  std::string_view form{};
};

/// The arithmetic and the memory traffic that a problem cannot avoid.
struct Cost {
  double flops = 0;
  double bytes = 0;
};

/// NaN and the infinities must be met exactly.
struct Expected {
  double value = 0;
  double tolerance = 0;
};

/// What one element of one output should be. Large cases ask for a sample only.
using Reference = std::function<Expected(std::size_t operand, const Shape& index)>;

struct Operation {
  std::string_view name;
  /// The operands' names: the inputs, then the outputs. Some may be optional.
  std::span<const std::string_view> operands;
  std::size_t inputs = 0;
  /// Whether an output may be the very same view as an input.
  bool works_in_place = false;
  /// The preferred one first.
  std::span<const Variant* const> variants;

  /// Throws InvalidArgument unless the shapes and types agree.
  void (*validate)(const Problem&);
  Cost (*cost)(const Problem&);
  /// Works in double precision, on the operands as they are before the call.
  Reference (*reference)(const Case&, std::span<const HostArray> operands) = nullptr;
  /// Instead of that, for results that are exact or that only make sense as a whole: says what is
  /// wrong with the outputs in `after`, or nothing.
  std::string (*judge)(const Case&, std::span<const HostArray> before,
                       std::span<const HostArray> after) = nullptr;
  std::vector<Case> (*contract_cases)();

  /// As "MxNxK": a benchmark's shape has as many numbers.
  std::string_view shape_form;
  std::vector<std::size_t> (*usual_shape)(const DeviceInfo&);
  Scalar usual_type = Scalar::f32;
  /// Other benchmarks than the plain one, such as "causal".
  std::span<const std::string_view> forms{};
  Case (*bench_case)(const Benchmark&);
};

/// Every folder of src/ops, in the order of their names.
std::span<const Operation* const> all_operations();

/// These throw InvalidArgument, with the names that there are.
const Operation& find_operation(std::string_view name);
const Variant& find_variant(const Operation& operation, std::string_view name);

/// Validates a problem, and says whether it has any output.
bool has_work(const Operation& operation, const Problem& problem);

/// Why no variant can serve, or empty: the device lacks a type.
std::string why_unsupported(const Problem& problem, const DeviceInfo& device);

/// The variant's own reason to pass, or else the Hopper step's if it uses that.
std::string why_not(const Variant& variant, const Problem& problem, const DeviceInfo& device,
                    const HopperVerdict& hopper);

/// The wanted variant, or the first that suits if that is null. Throws InvalidArgument, with the
/// reason, if it cannot run.
const Variant& choose_variant(const Operation& operation, const Variant* wanted,
                              const Problem& problem, const DeviceInfo& device,
                              const HopperVerdict& hopper = {});

}  // namespace weft::dispatch
