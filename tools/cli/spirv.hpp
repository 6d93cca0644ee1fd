// What the subcommands that take SPIR-V modules have in common.
#pragma once

#include <string>
#include <vector>

#include <weft/spirv.hpp>

#include "command.hpp"

namespace weft::cli {

/// Whether a file is named as a SPIR-V module or, failing that, starts as one.
bool is_module_file(const std::string& file);

struct ModuleOptions {
  std::vector<std::string> constants;
  std::string path = "auto";
  bool strict = false;

  /// Adds --constant and --strict to a subcommand, and --spirv if it builds.
  void add_to(Command& command, bool builds);

  /// Throws UsageError.
  SpirvOptions parse() const;
};

}  // namespace weft::cli
