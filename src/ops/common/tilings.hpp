#pragma once

#include <functional>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "dispatch/plan.hpp"

namespace weft::ops {

/// A row of a kernel's table of tilings that fits the problem and the device.
struct TilingOption {
  std::size_t row;
  /// These tell it from the table's other rows.
  std::vector<std::size_t> sizes;
  double estimated_time;
  /// An estimate, for each work-item; 0 if there is none.
  std::size_t registers = 0;
};

/// Declares a tunable for each of the sizes, and gives the row of the fastest option that agrees
/// with the settings and keeps within the planner's registers. If none does, it is the one that
/// needs fewest. There must be an option.
std::size_t choose_tiling(std::initializer_list<std::string_view> size_names,
                          const std::vector<TilingOption>& options, dispatch::Planner& planner);

/// The default for a size that takes registers, such as the rows that a work-item owns: the largest
/// of `sizes` up to `wanted` that keeps within the planner's, or else the smallest. They ascend.
std::size_t fit_to_registers(std::size_t wanted, std::initializer_list<std::int64_t> sizes,
                             const std::function<std::size_t(std::size_t)>& registers,
                             dispatch::Planner& planner);

/// The registers that a value of this type fills.
constexpr std::size_t registers_of(Scalar type) {
  return size_of(type) > 4 ? 2 : 1;
}

/// What a tiled kernel takes besides its tiles, for counters, addresses and its arguments.
inline constexpr std::size_t bookkeeping_registers = 32;

}  // namespace weft::ops
