#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <weft/build_record.hpp>

namespace weft::source {

/// Where each line of a flattened text came from. `#line` cannot serve: some drivers' logs ignore
/// it, and it would put paths into the text.
struct SourceMap {
  struct Origin {
    /// What diagnostics call the file.
    std::string name{};
    /// What a `#line` in the text calls it.
    std::string label{};
  };

  /// A run of the text's lines.
  struct Span {
    std::size_t text_line = 0;
    std::size_t text_offset = 0;
    std::size_t lines = 0;
    /// An index into `origins`, and the line there that the run starts at.
    std::size_t origin = 0;
    std::size_t line = 0;
    /// Weft wrote these lines for the directive at `line`.
    bool generated = false;
    /// The line is an `#error` that stands for this one of `faults`.
    std::optional<std::size_t> fault{};
  };

  std::vector<Origin> origins{};
  /// In the text's order.
  std::vector<Span> spans{};
  std::vector<Diagnostic> faults{};
};

}  // namespace weft::source
