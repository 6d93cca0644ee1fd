#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <weft/device.hpp>
#include <weft/limits.hpp>
#include <weft/source.hpp>
#include <weft/tuning.hpp>

#include "dispatch/parameters.hpp"
#include "dispatch/registers.hpp"
#include "program/feature.hpp"

namespace weft::dispatch {

using program::Feature;

/// Says why a feature is off on one device; empty if it works.
using FeatureVerdicts = std::function<std::string(const Feature&)>;

/// The verdicts for plans that no driver will see.
inline std::string assume_it_works(const Feature&) {
  return {};
}

inline constexpr std::size_t max_scratches = 16;
inline constexpr std::size_t max_step_arguments = 64;
/// A floating sum's error grows with its terms in sequence, so a longer one is split or
/// compensated.
inline constexpr std::size_t max_serial_terms = 1 << 16;

/// A few words in which kernels tell the host something: a fault in the data, or work that is left.
using Status = std::array<std::uint32_t, 8>;

/// A point at which the host waits for the device, and reads a Status.
struct Readback {
  ScratchAt status;
  /// Throws, or gives the index of a step to go on from; by default that is the next.
  std::function<std::optional<std::size_t>(const Status&)> decide;
};

/// One launch.
struct Step {
  /// Within cl_kernels/, as "ops/gemm/naive.cl". Steps with the same file, defines, headers and
  /// feature share a build.
  std::string file{};
  std::vector<Define> defines{};
  /// One of the structs in "kernels/OPERATION.hpp".
  KernelCall kernel{};
  Geometry geometry{};

  /// Source that the file includes by name: a problem's Code, or text made for it.
  std::vector<Header> headers{};
  /// After the launch.
  std::optional<Readback> readback{};
  /// What it requires, if anything. Either its variant does too, or it asked `Planner::has`.
  const Feature* feature = nullptr;
};

/// Constants that the host works out once, and that stay on the device with the plan.
struct Table {
  /// It identifies the contents: plans share the tables of one name.
  std::string name;
  std::size_t bytes;
  std::function<void(std::span<std::byte>)> fill;
};

/// How to solve one problem on one device. The steps run in order.
struct Plan {
  std::vector<Step> steps{};
  std::vector<std::size_t> scratch_bytes{};
  /// Those that its parts use. Parts run one after another, so they share them.
  std::vector<ScratchAt> part_scratches{};
  std::vector<Table> tables{};

  ScratchAt add_scratch(std::size_t bytes) {
    scratch_bytes.push_back(bytes);
    return {scratch_bytes.size() - 1};
  }
  /// The same, with a step that fills it with zeros.
  ScratchAt add_zeroed_scratch(std::size_t bytes);
  TableAt add_table(Table table);
};

/// A parameter of a variant that may be tuned.
struct Tunable {
  std::string name;
  std::int64_t value;
  /// Only in a search.
  std::vector<std::int64_t> candidates{};
};

/// What a variant plans with.
struct Planner {
  const DeviceInfo& device;
  /// Keep within these, not the device's own. If a built kernel turns out to take only smaller
  /// groups, they are lowered and the variant plans again.
  const geometry::DeviceLimits& limits;
  const Settings& settings;
  FeatureVerdicts why_off = assume_it_works;
  /// In a search, a setting that the others rule out gives way. Otherwise that is an error.
  bool is_searching = false;
  /// Default tilings keep within this, for each work-item. If a built kernel spills all the same,
  /// it is lowered to less than `tiling_registers` and the variant plans again.
  std::size_t max_registers = register_budget(device);

  std::vector<Tunable> tunables{};
  /// What the default tiling was estimated to need; 0 if the variant has no such choice.
  std::size_t tiling_registers = 0;

  /// Whether steps may require a feature. If one then fails to build, the variant plans again.
  bool has(const Feature& feature) const { return why_off(feature).empty(); }

  /// Declares a parameter and gives its value: the setting of that name, else `default_value`. The
  /// candidates are what a search should try.
  std::size_t tunable(std::string_view name, std::size_t default_value,
                      std::initializer_list<std::int64_t> candidates);
};

struct Operation;

/// Another operation's problem, to be solved within a plan.
struct Part {
  const Operation& operation;
  Problem problem{};
  /// What stands for each of its operands and scalars.
  std::vector<Memory> operands{};
  std::vector<Value> scalars{};
  /// Empty for the first that suits.
  std::string_view variant{};
};

/// Makes a step that was planned for other operands take these. Any beyond them are null.
void rebind_operands(Step& step, std::span<const Memory> operands);

/// Adds a part's steps and scratch to a plan. Its parameters keep their default values.
void add_part(Plan& plan, const Planner& planner, const Part& part);

/// The same for a plan that has been made for the part already.
void add_planned_part(Plan& plan, Plan own, const Part& part);

/// NAME as <weft/common/types.cl> knows the type: f32, bf16, u8 and so on.
inline Define type_define(std::string name, Scalar type) {
  return {std::move(name), to_string(type)};
}

}  // namespace weft::dispatch
