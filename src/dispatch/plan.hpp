#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <weft/argument.hpp>
#include <weft/limits.hpp>
#include <weft/source.hpp>
#include <weft/suite.hpp>

#include "dispatch/problem.hpp"

namespace weft::dispatch {

inline constexpr std::size_t max_scratches = 4;
inline constexpr std::size_t max_step_arguments = 32;

/// The whole allocation of one of the call's views; the kernel adds the layout's offset.
struct OperandAt {
  std::size_t index;
};
/// Uninitialised device memory for the length of the call, from `Plan::add_scratch`.
struct ScratchAt {
  std::size_t index;
};
/// One of the call's Scalars.
struct ScalarAt {
  std::size_t index;
};
/// A `ulong8`, with a lane for each dimension.
using PerDimension = std::array<std::uint64_t, Shape::max_rank>;

/// What a kernel's parameter gets. A plain Argument is a number or local memory.
using Binding = std::variant<OperandAt, ScratchAt, ScalarAt, PerDimension, Argument>;

/// One launch.
struct Step {
  /// Within cl_kernels/, as "ops/gemm/naive.cl". Steps with the same file and defines share a
  /// build.
  std::string file{};
  std::vector<Define> defines{};
  std::string kernel{};
  Geometry geometry{};
  std::vector<Binding> arguments{};
};

/// How to solve one problem on one device. The steps run in order.
struct Plan {
  std::vector<Step> steps{};
  std::vector<std::size_t> scratch_bytes{};

  ScratchAt add_scratch(std::size_t bytes) {
    scratch_bytes.push_back(bytes);
    return {scratch_bytes.size() - 1};
  }
};

/// A parameter of a variant that may be tuned.
struct Tunable {
  std::string name;
  std::int64_t value;
  std::vector<std::int64_t> candidates;
};

/// What a variant plans with.
struct Planner {
  const DeviceInfo& device;
  /// Keep within these, not the device's own. If a built kernel turns out to take only smaller
  /// groups, they are lowered and the variant plans again.
  const geometry::DeviceLimits& limits;
  const suite::Settings& settings;
  std::vector<Tunable> tunables{};

  /// Declares a parameter and gives its value: the setting of that name, else `usual`. The
  /// candidates are what a search should try.
  std::size_t tunable(std::string_view name, std::size_t usual,
                      std::initializer_list<std::int64_t> candidates);
};

}  // namespace weft::dispatch
