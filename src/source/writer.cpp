#include "source/writer.hpp"

#include <fmt/core.h>

#include "source/lexer.hpp"

namespace weft::source {

std::size_t Writer::origin(const std::string& name, std::string label) {
  auto& origins = unit_.map.origins;
  // A label in a log must tell one file from another, and from the driver's name for the text.
  if (is_drivers_name_for_text(label)) label.insert(0, "./");
  std::string unique = label;
  for (std::size_t attempt = 2;; ++attempt) {
    const auto found = by_label_.try_emplace(unique, origins.size());
    if (found.second) origins.push_back({name, unique});
    if (origins[found.first->second].name == name) return found.first->second;
    unique = fmt::format("{} ({})", label, attempt);
  }
}

void Writer::copy(Place place, std::string_view text, std::size_t lines) {
  if (lines != 0) append({.lines = lines, .origin = place.origin, .line = place.line}, text);
}

void Writer::generate(Place place, std::string_view line) {
  append({.lines = 1, .origin = place.origin, .line = place.line, .generated = true}, line);
  unit_.text += '\n';
}

void Writer::trap(Place place, Diagnostic fault) {
  // The message may name a path, so it stays out of the text.
  generate(place, "#error this file cannot be included");
  unit_.map.spans.back().fault = unit_.map.faults.size();
  unit_.map.faults.push_back(std::move(fault));
}

void Writer::append(SourceMap::Span span, std::string_view text) {
  if (mark_lines_) {
    unit_.map.spans.push_back({next_line_++, unit_.text.size(), 1, span.origin, span.line, true});
    unit_.text +=
        fmt::format("#line {} {}\n", span.line, quote(unit_.map.origins[span.origin].label));
  }
  span.text_line = next_line_;
  span.text_offset = unit_.text.size();
  unit_.map.spans.push_back(span);
  unit_.text += text;
  next_line_ += span.lines;
}

}  // namespace weft::source
