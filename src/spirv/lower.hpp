#pragma once

#include <string>
#include <vector>

#include "spirv/analysis.hpp"

namespace weft::spirv {

/// A line of the source of each module that `needs_opencl_c_2`.
constexpr std::string_view opencl_c_2_notice = "// This needs OpenCL C 2.0 or later.\n";

struct Lowered {
  std::string source{};
  /// What it calls each entry point: the module's name, unless OpenCL C does not allow that.
  std::vector<std::string> kernels{};
  std::vector<Requirement> requirements{};
  /// Whether it calls functions that OpenCL C 1.2 lacks, such as those for sub-groups.
  bool needs_opencl_c_2 = false;
};

/// Translates a valid, specialised module. The result depends on nothing else.
Lowered lower(Module module);

}  // namespace weft::spirv
