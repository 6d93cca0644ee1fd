#include "source/unit.hpp"

#include <algorithm>
#include <array>

#include "source/encoding.hpp"
#include "source/lexer.hpp"

namespace weft::source {
namespace {

using Span = SourceMap::Span;

/// A line of the text, as its span and its index there.
struct MappedLine {
  const Span* span = nullptr;
  std::size_t index = 0;
};

MappedLine find_text_line(const SourceMap& map, std::size_t line) {
  const auto after = std::ranges::upper_bound(map.spans, line, {}, &Span::text_line);
  if (after == map.spans.begin()) return {};
  const Span& span = *std::prev(after);
  // The end of the text is reported on the line behind the last.
  return line - span.text_line <= span.lines
             ? MappedLine{&span, std::min(line - span.text_line, span.lines - 1)}
             : MappedLine{};
}

MappedLine find_labelled_line(const SourceMap& map, std::string_view label, std::size_t line) {
  MappedLine found;
  for (const Span& span : map.spans) {
    if (map.origins[span.origin].label != label || line < span.line) continue;
    if (span.generated ? line != span.line : line - span.line >= span.lines) continue;
    if (span.fault || !span.generated) return {&span, line - span.line};
    found = {&span, 0};
  }
  return found;
}

/// Whether the driver read the file itself. Any other name is an unknown driver's for the text.
bool is_drivers_file(const Unit& unit, std::string_view file) {
  return file.ends_with(".h") || file == "<built-in>" || file == "<command line>" ||
         file == "<scratch space>" || (!unit.uncertain.empty() && file.starts_with('/'));
}

/// Linkers name an undefined function but no place, so point at where the text first names it.
void place_at_undefined_function(Diagnostic& diagnostic, std::string_view text) {
  constexpr std::array<std::string_view, 4> leads{"Cannot find symbol ", "Symbols not found: [ ",
                                                  "Unresolved external reference to \"",
                                                  "Unresolved extern function '"};
  std::string name;
  for (const std::string_view lead : leads) {
    const std::size_t at = diagnostic.message.find(lead);
    if (at == std::string::npos) continue;
    name = Lexer{std::string_view{diagnostic.message}.substr(at + lead.size())}.next().text;
  }
  if (!is_identifier(name)) return;
  Lexer lexer{text};
  Token token = lexer.next();
  while (token.kind != Token::Kind::end && !token.is(name)) token = lexer.next();
  if (token.kind == Token::Kind::end) return;
  const std::string_view before = text.substr(0, token.offset);
  diagnostic.line = 1 + static_cast<std::size_t>(std::ranges::count(before, '\n'));
  diagnostic.column = before.size() - (before.rfind('\n') + 1) + 1;
  diagnostic.message.insert(0, "'" + name + "' is used but never defined\n");
}

}  // namespace

Diagnostic Unit::locate(Diagnostic diagnostic) const {
  if (diagnostic.line == 0) place_at_undefined_function(diagnostic, text);
  if (diagnostic.line == 0) return diagnostic;
  MappedLine found;
  if (!diagnostic.file.empty()) {
    found = find_labelled_line(map, diagnostic.file, diagnostic.line);
    if (found.span == nullptr && is_drivers_file(*this, diagnostic.file)) return diagnostic;
  }
  if (found.span == nullptr) found = find_text_line(map, diagnostic.line);
  if (found.span == nullptr) return diagnostic;

  const Span& span = *found.span;
  if (span.fault) return map.faults[*span.fault];
  diagnostic.file = map.origins[span.origin].name;
  diagnostic.line = span.generated ? span.line : span.line + found.index;
  if (span.generated) {
    diagnostic.column = 1;
    return diagnostic;
  }
  std::string_view line = std::string_view{text}.substr(span.text_offset);
  for (std::size_t i = 0; i < found.index; ++i) line.remove_prefix(line.find('\n') + 1);
  return with_source_line(std::move(diagnostic), line.substr(0, line.find('\n')));
}

Diagnostic with_source_line(Diagnostic diagnostic, std::string_view line) {
  // One byte for one, so that a column in a Latin-1 file is still the file's own.
  constexpr char32_t unknown = U'?';
  if (diagnostic.column > 1 && diagnostic.column <= line.size() + 1) {
    diagnostic.column = to_utf8(line.substr(0, diagnostic.column - 1), unknown).size() + 1;
  }
  diagnostic.source_line = to_utf8(line, unknown);
  return diagnostic;
}

}  // namespace weft::source
