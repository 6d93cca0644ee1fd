#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <weft/build_record.hpp>
#include <weft/source.hpp>

#include "source/source_map.hpp"

namespace weft::source {

/// A program as one self-contained text, with its defines and headers written into it. What is
/// hashed is therefore exactly what a driver compiles.
struct Unit {
  /// Holds no path, so that a moved checkout gives the same text.
  std::string text{};
  /// The flags that are left for the driver: -D, -U and -I have been dealt with.
  std::vector<std::string> flags{};
  /// The source, each header and each define, so that a miss can be explained.
  std::vector<KeyPart> key_parts{};
  /// The absolute paths of the files that were read, the source's own first.
  std::vector<std::string> files{};
  /// Why the text might not be all that the driver reads. Empty if it is, and can be cached.
  std::string uncertain{};
  /// What the host found. If one is an error, the text is not to be compiled.
  std::vector<Diagnostic> diagnostics{};
  SourceMap map{};

  /// Moves a diagnostic from its line and column in `text` to the user's file.
  Diagnostic locate(Diagnostic diagnostic) const;
};

/// Resolves a source's includes. Throws InvalidArgument for a malformed option; faults in the
/// source, and the limits on it, are reported in `diagnostics`.
Unit flatten(const Source& source, const BuildOptions& options);

/// The diagnostics in a driver's log, with no file yet: lines and columns count in the text that
/// the driver compiled. One that does have a file is in a driver's own header, or follows a
/// `#line`; locate() deals with both. What is not understood comes back as a diagnostic without a
/// place.
std::vector<Diagnostic> parse_log(std::string_view log);

/// Gives a diagnostic its line as valid UTF-8, with the column still on the same character.
Diagnostic with_source_line(Diagnostic diagnostic, std::string_view line);

/// Whether some driver's log calls the text that it was given by this name.
bool is_drivers_name_for_text(std::string_view file);

}  // namespace weft::source
