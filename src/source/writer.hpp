#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>

#include "source/unit.hpp"

namespace weft::source {

/// Appends whole lines to a unit's text, and keeps its map.
class Writer {
 public:
  struct Place {
    std::size_t origin;
    std::size_t line;
  };

  /// With `mark_lines`, each piece gets a `#line`, which `__LINE__` and `__FILE__` need.
  Writer(Unit& unit, bool mark_lines) : unit_{unit}, mark_lines_{mark_lines} {}

  /// The index of an origin. `label` holds no path of this machine.
  std::size_t origin(const std::string& name, std::string label);

  /// The user's own `lines` lines, which start at `place`.
  void copy(Place place, std::string_view text, std::size_t lines);
  /// One line of Weft's, for the directive at `place`.
  void generate(Place place, std::string_view line);
  /// An `#error` that is reported as `fault`, should the driver reach it.
  void trap(Place place, Diagnostic fault);

 private:
  void append(SourceMap::Span span, std::string_view text);

  Unit& unit_;
  bool mark_lines_;
  std::size_t next_line_ = 1;
  std::unordered_map<std::string, std::size_t> by_label_;
};

}  // namespace weft::source
