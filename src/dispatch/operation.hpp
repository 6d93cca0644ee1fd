// The suite's seam: an operation as a call needs it. What tests and times it is in src/verify.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "dispatch/plan.hpp"

namespace weft::dispatch {

/// One way to carry out an operation. It sees only valid problems that have some output.
struct Variant {
  std::string_view name;
  /// Why it cannot solve this problem on this device; empty if it can.
  std::string (*why_not)(const Problem&, const DeviceInfo&);
  Plan (*plan)(const Problem&, Planner&);
  /// It is passed over wherever this is off.
  const Feature* feature = nullptr;
};

/// Common answers for `Variant::why_not`.
std::string runs_anywhere(const Problem& problem, const DeviceInfo& device);
std::string needs_cpu(const Problem& problem, const DeviceInfo& device);

struct Operation {
  std::string_view name;
  /// The operands' names: the inputs, then the outputs. Some may be optional.
  std::span<const std::string_view> operands;
  std::size_t inputs = 0;
  /// Whether an output may be the very same view as an input.
  bool works_in_place = false;
  /// The inputs before this one are excepted from that.
  std::size_t first_input_in_place = 0;
  /// Whether no kernel of any variant or part reads an output, not even what it has written there.
  /// Only then may an output be in a write-only buffer.
  bool only_writes_outputs = false;
  /// The preferred one first.
  std::span<const Variant* const> variants;
  /// Throws InvalidArgument unless the shapes and types agree.
  void (*validate)(const Problem&);
  /// If an option is a size: the options with its class instead, for the names of tuning results.
  PackedOptions (*option_classes)(const PackedOptions&) = nullptr;
};

/// Throws InvalidArgument, with the names that there are.
const Variant& find_variant(const Operation& operation, std::string_view name);

/// For each operand, the elements by which it lies beyond its place in the plan's problem.
using Shifts = std::array<std::size_t, max_operands>;

/// Takes from a problem's offsets all but their alignment, which is all that plans depend on.
Shifts take_shifts(Problem& problem);

/// Validates a problem, and says whether it has any output.
bool has_work(const Operation& operation, const Problem& problem);

/// Why no variant can serve, or empty: the device lacks a type.
std::string why_unsupported(const Problem& problem, const DeviceInfo& device);

/// The variant's own reason to pass, or else its feature's.
std::string why_not(const Variant& variant, const Problem& problem, const DeviceInfo& device,
                    const FeatureVerdicts& why_off);

/// The wanted variant, or the first that suits if that is null. Throws InvalidArgument, with the
/// reason, if it cannot run.
const Variant& choose_variant(const Operation& operation, const Variant* wanted,
                              const Problem& problem, const DeviceInfo& device,
                              const FeatureVerdicts& why_off = assume_it_works);

}  // namespace weft::dispatch
