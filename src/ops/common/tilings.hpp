#pragma once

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
};

/// Declares a tunable for each of the sizes, and gives the row of the fastest option that agrees
/// with the settings. There must be an option.
std::size_t choose_tiling(std::initializer_list<std::string_view> size_names,
                          const std::vector<TilingOption>& options, dispatch::Planner& planner);

}  // namespace weft::ops
