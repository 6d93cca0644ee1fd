// What a build reads. The driver gets the application's own text and finds its headers itself, so
// that its log is the one it would have written. Weft resolves them only to make the key, and has
// to doubt that key wherever a driver might find other files.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "program/frontend.hpp"
#include "source/unit.hpp"

namespace weft::layer {

struct Subject {
  program::Input input{};
  /// As the application gave them.
  std::string source{};
  std::vector<Header> headers{};
  /// Set if the text has an `#include` that Weft did not follow, in a branch that the driver may
  /// take. There this copy has an `#error`.
  std::optional<source::Unit> with_traps{};
  bool has_headers = false;

  /// Gives a diagnostic of the driver's the name of its file, and its line's text.
  Diagnostic locate(Diagnostic diagnostic) const;
};

/// Any fault in the source or the options is a doubt, since only the driver may refuse them.
Subject describe_source(const std::string& source, const std::string& options,
                        const std::vector<Header>& headers);

/// For all else, of which the caller knows the parts.
Subject describe_opaque(std::string name, const std::string& options, std::vector<KeyPart> parts);

}  // namespace weft::layer
