#include <weft/build_record.hpp>

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"

namespace weft {
namespace {

constexpr bool continues_character(char c) {
  return (c & 0xc0) == 0x80;
}

/// The source line, cut to a window if it is long, and a caret under byte `column`.
std::string excerpt(std::string_view line, std::size_t column) {
  constexpr std::size_t reach = 100;
  const std::size_t caret = std::min(std::max<std::size_t>(column, 1) - 1, line.size());
  std::size_t first = caret > reach + reach / 2 ? caret - reach : 0;
  std::size_t last = std::min(line.size(), first + 2 * reach);
  while (first < caret && continues_character(line[first])) ++first;
  while (last < line.size() && continues_character(line[last])) ++last;

  std::string shown = first > 0 ? "..." : "";
  std::string margin(shown.size(), ' ');
  for (std::size_t i = first; i < last; ++i) {
    const char c = line[i];
    const bool control = (static_cast<unsigned char>(c) < 0x20 && c != '\t') || c == '\x7f';
    shown += control ? ' ' : c;
    // Tabs are repeated, so that the caret lines up whatever their width.
    if (i < caret && !continues_character(c)) margin += c == '\t' ? c : ' ';
  }
  if (last < line.size()) shown += "...";
  return column == 0 ? "\n  " + shown : fmt::format("\n  {}\n  {}^", shown, margin);
}

std::string describe_failure(const BuildRecord& record) {
  std::string text = fmt::format("cannot build '{}'", record.name);
  if (!record.device.empty()) text += " for " + record.device;
  bool explained = false;
  std::string details;
  for (const Diagnostic& diagnostic : record.diagnostics) {
    explained = explained || diagnostic.severity == Diagnostic::Severity::error;
    details += '\n' + to_string(diagnostic);
  }
  if (explained) return text + details;
  const std::string_view log = base::trim(record.log);
  if (!log.empty()) return text + '\n' + std::string{log};
  return text + details + "\nthe compiler gave no reason";
}

}  // namespace

std::string_view to_string(Diagnostic::Severity severity) {
  switch (severity) {
    case Diagnostic::Severity::note: return "note";
    case Diagnostic::Severity::warning: return "warning";
    case Diagnostic::Severity::error: break;
  }
  return "error";
}

std::string to_string(const Diagnostic& diagnostic) {
  std::string place = diagnostic.file;
  if (diagnostic.line != 0) place += fmt::format("{}{}", place.empty() ? "" : ":", diagnostic.line);
  if (diagnostic.line != 0 && diagnostic.column != 0)
    place += fmt::format(":{}", diagnostic.column);
  std::string text = fmt::format("{}{}{}: {}", place, place.empty() ? "" : ": ",
                                 to_string(diagnostic.severity), diagnostic.message);
  if (!diagnostic.source_line.empty()) text += excerpt(diagnostic.source_line, diagnostic.column);
  return text;
}

std::string_view to_string(CacheResult result) {
  switch (result) {
    case CacheResult::hit: return "hit";
    case CacheResult::miss: return "miss";
    case CacheResult::off: break;
  }
  return "off";
}

BuildError::BuildError(BuildRecord record)
    : Error{describe_failure(record)},
      record_{std::make_shared<const BuildRecord>(std::move(record))} {}

}  // namespace weft
