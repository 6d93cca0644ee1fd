// Which files a command may replace.
#pragma once

#include <string>

#include <weft/output_file.hpp>

#include "command.hpp"

namespace weft::cli {

struct OverwriteOptions {
  bool force = false;

  /// Adds --force to a subcommand that writes files.
  void add_to(Command& command) {
    command.flag("--force", force, "Replace a file even if it is of another kind, or is a source");
  }

  /// Every file that the user names for a result is opened here, before any long work.
  OutputFile open(const std::string& file, FileKind kind) const;
};

}  // namespace weft::cli
