// What the subcommands that compile have in common.
#pragma once

#include <string>
#include <vector>

#include "command.hpp"
#include "spirv.hpp"

namespace weft::cli {

struct CompileOptions {
  std::vector<std::string> include_dirs;
  std::vector<std::string> defines;
  std::vector<std::string> flags;
  bool no_cache = false;
  ModuleOptions module;

  /// Adds -I, -D and the rest to a subcommand.
  void add_to(Command& command);

  Context context(const Common& common) const;

  /// For source. Throws UsageError.
  BuildOptions build_options() const;

  /// Builds a file of any kind that Weft takes. Throws FileError and BuildError.
  Program build(const Context& context, const std::string& file) const;
  /// The same in the background. Throws FileError.
  PendingProgram build_async(const Context& context, const std::string& file) const;
};

}  // namespace weft::cli
