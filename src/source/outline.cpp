#include "source/outline.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "source/lexer.hpp"
#include "source/limits.hpp"

namespace weft::source {
namespace {

using Kind = Directive::Kind;

std::optional<Kind> directive_kind(std::string_view name) {
  static constexpr std::array<std::pair<std::string_view, Kind>, 15> kinds{{
      {"define", Kind::define},
      {"endif", Kind::endif},
      {"if", Kind::if_},
      {"ifdef", Kind::ifdef},
      {"ifndef", Kind::ifndef},
      {"elif", Kind::elif},
      {"elifdef", Kind::elifdef},
      {"elifndef", Kind::elifndef},
      {"else", Kind::else_},
      {"undef", Kind::undef},
      {"include", Kind::include},
      {"include_next", Kind::include_next},
      {"import", Kind::other_input},
      {"embed", Kind::other_input},
      {"line", Kind::line},
  }};
  for (const auto& row : kinds) {
    if (row.first == name) return row.second;
  }
  return {};
}

/// Looks ahead on a line without leaving it.
class LineReader {
 public:
  explicit LineReader(const Lexer& lexer) : lexer_{lexer}, token_{lexer_.next()} {}

  const Token& token() const { return token_; }
  bool accept(std::string_view spelling) {
    if (!token_.is(spelling)) return false;
    token_ = lexer_.next();
    return true;
  }
  std::string take_identifier() {
    if (token_.kind != Token::Kind::identifier) return {};
    return std::exchange(token_, lexer_.next()).text;
  }

 private:
  Lexer lexer_;
  Token token_;
};

/// Reads `#if defined(X)` as `#ifdef X`, and so on, so that they teach the same about X.
void simplify_test(Directive& directive, LineReader line) {
  const bool negated = line.accept("!");
  if (!line.accept("defined")) return;
  const bool parenthesised = line.accept("(");
  std::string name = line.take_identifier();
  if (name.empty() || (parenthesised && !line.accept(")")) || !line.token().ends_line()) return;
  directive.macro = std::move(name);
  directive.kind = directive.opens() ? (negated ? Kind::ifndef : Kind::ifdef)
                                     : (negated ? Kind::elifndef : Kind::elifdef);
}

std::optional<Directive> read_pragma(LineReader line) {
  if (line.accept("once")) return Directive{Kind::once};
  if (!line.accept("pop_macro") || !line.accept("(") || line.token().kind != Token::Kind::string) {
    return {};
  }
  const std::string& name = line.token().text;
  return Directive{.kind = Kind::pop_macro, .macro = name.substr(1, name.size() - 2)};
}

/// Reads on from a line's `#`, to the end of the line.
std::optional<Directive> read_directive(Lexer& lexer) {
  std::optional<Directive> directive;
  std::string_view name = lexer.next_plain_word();
  Token token;
  if (name.empty()) {
    token = lexer.next();
    if (token.ends_line()) return directive;
    name = token.text;
  }
  if (token.kind == Token::Kind::number) {
    directive = {.kind = Kind::line, .operand = token.offset};
  } else if (name == "pragma") {
    directive = read_pragma(LineReader{lexer});
  } else if (const auto kind = directive_kind(name)) {
    directive = {.kind = *kind, .operand = lexer.offset()};
    if (kind == Kind::if_ || kind == Kind::elif) {
      simplify_test(*directive, LineReader{lexer});
    } else if (kind == Kind::include || kind == Kind::include_next) {
      if (lexer.next_header_name().ends_line()) return directive;
    } else if (const std::string_view macro = lexer.next_plain_word(); !macro.empty()) {
      directive->macro = std::string{macro};
    } else if (kind != Kind::else_ && kind != Kind::endif) {
      Token first = lexer.next();
      if (first.ends_line()) return directive;
      if (first.kind == Token::Kind::identifier) directive->macro = std::move(first.text);
    }
  }
  lexer.skip_line();
  return directive;
}

bool is_pragma_once_operator(LineReader line) {
  return line.accept("(") && line.accept("\"once\"") && line.accept(")") &&
         line.token().ends_line();
}

/// Checks that the conditionals are balanced, and gives the index of the first that is not nested
/// in, or does not open, the first directive.
std::size_t check_conditionals(Outline& file) {
  struct Open {
    std::size_t offset;
    bool has_else;
  };
  std::vector<Open> open;
  std::size_t first_sibling = 0;
  for (std::size_t i = 0; i < file.directives.size(); ++i) {
    const Directive& directive = file.directives[i];
    if (directive.opens()) open.push_back({directive.begin, false});
    if (directive.opens() || !directive.is_conditional()) continue;
    if (open.empty() || (open.back().has_else && directive.kind != Kind::endif)) {
      file.fault = {directive.begin, open.empty() ? "this directive has no #if before it"
                                                  : "this branch comes after the #else"};
      return 0;
    }
    if (open.size() == 1 && first_sibling == 0) first_sibling = i;
    open.back().has_else = directive.kind == Kind::else_;
    if (directive.kind == Kind::endif) open.pop_back();
  }
  if (!open.empty()) file.fault = {open.back().offset, "this conditional has no #endif"};
  return first_sibling;
}

void find_guard(Outline& file, std::string_view text, Language language) {
  const Directive& test = file.directives.front();
  const Directive& next = file.directives[1];
  file.guard = test.macro;
  if (next.kind != Kind::define || next.macro != test.macro || test.macro.starts_with("cl_"))
    return;
  LineReader definition{Lexer{text.substr(next.operand), language}};
  file.owns_guard = definition.accept(test.macro) && definition.token().ends_line();
}

/// Whether the text has "E__", "P__", "bed" or "cbi", as each special name does. It has no branch,
/// so that compilers vectorise it.
bool may_have_special_name(std::string_view text) {
  unsigned char found = 0;
  for (std::size_t i = 2; i < text.size(); ++i) {
    const auto is = [&](char a, char b, char c) {
      return (text[i - 2] == a ? 1 : 0) & (text[i - 1] == b ? 1 : 0) & (text[i] == c ? 1 : 0);
    };
    found |= static_cast<unsigned char>(is('E', '_', '_') | is('P', '_', '_') | is('b', 'e', 'd') |
                                        is('c', 'b', 'i'));
  }
  return found != 0;
}

void find_special_names(Outline& file, std::string_view text, Language language) {
  constexpr std::array<std::string_view, 3> places{"__LINE__", "__FILE__", "__FILE_NAME__"};
  constexpr std::array<std::string_view, 5> inputs{"__DATE__", "__TIME__", "__TIMESTAMP__",
                                                   "__has_embed", ".incbin"};
  const auto mentioned = [&](std::string_view name) { return text.find(name) != text.npos; };
  if (!may_have_special_name(text)) return;
  // Needless line markers cost little, so a mention in a comment may count.
  file.uses_line_or_file = std::ranges::any_of(places, mentioned);
  if (std::ranges::none_of(inputs, mentioned)) return;
  Lexer lexer{text, language};
  for (Token token = lexer.next(); token.kind != Token::Kind::end; token = lexer.next()) {
    if (std::ranges::find(inputs, token.text) != inputs.end()) file.volatile_input = token.text;
    if (token.kind == Token::Kind::string && token.text.find(".incbin") != std::string::npos) {
      file.volatile_input = ".incbin";
    }
  }
}

/// The name of the time that `##` could make of this identifier and others, if any.
std::string_view time_name_around(std::string_view piece) {
  if (piece.find("__") == std::string_view::npos) return {};
  for (const std::string_view name : {"__DATE__", "__TIME__", "__TIMESTAMP__"}) {
    if (piece != name && (name.starts_with(piece) || name.ends_with(piece))) return name;
  }
  return {};
}

/// Whether the text has "_Pr", or what a piece of a time's name has: "__D", "__T", "E__", "P__", or
/// "__" between punctuation. This too is written to be vectorised.
bool may_have_hidden_use(std::string_view text) {
  unsigned char found = 0;
  for (std::size_t i = 3; i < text.size(); ++i) {
    const auto is = [&](std::size_t back, char c) { return text[i - back] == c ? 1 : 0; };
    const auto is_apart = [&](std::size_t back) { return text[i - back] < 'A' ? 1 : 0; };
    const int beside =
        is(0, 'D') | is(0, 'T') | is(3, 'E') | is(3, 'P') | (is_apart(0) & is_apart(3));
    found |= static_cast<unsigned char>((is(2, '_') & is(1, '_') & beside) |
                                        (is(3, '_') & is(2, 'P') & is(1, 'r')));
  }
  return found != 0;
}

/// Finds what only the expansion of macros in ordinary code would show, which is the driver's work.
void find_hidden_uses(Outline& file, std::string_view text, Language language) {
  if (!may_have_hidden_use(text)) return;
  const auto is_known = [&](const Token& token) {
    const auto after = std::ranges::upper_bound(file.directives, token.offset, {}, &Directive::end);
    return after != file.directives.end() && after->kind == Kind::once &&
           after->begin <= token.offset;
  };
  Lexer lexer{text, language};
  bool is_operand = false;
  for (Token token = lexer.next(); token.kind != Token::Kind::end; token = lexer.next()) {
    if (is_operand && token.text == "\"once\"" && !is_known(token)) file.hides_once = true;
    is_operand = token.is("_Pragma") || (is_operand && token.is("("));
    const std::string_view name = time_name_around(token.text);
    if (!name.empty() && file.volatile_input.empty())
      file.volatile_input = fmt::format("a piece of {}", name);
  }
}

std::size_t count_lines(std::string_view text) {
  std::size_t lines = 0;
  for (std::size_t at = text.find('\n'); at != text.npos; at = text.find('\n', at + 1)) ++lines;
  return lines;
}

/// Most lines show by their first character that they need not be tokenized.
bool is_plainly_code(std::string_view line) {
  std::size_t first = 0;
  while (line[first] == ' ' || line[first] == '\t') ++first;
  const char c = line[first];
  return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= '}') || (c == '_' && line[first + 1] == '_');
}

/// Reads a line, and gives its directive if it is one. Sets `blank` if it has no token.
std::optional<Directive> read_line(Lexer& lexer, std::string_view line, bool& blank) {
  if (line.front() == '\n' || is_plainly_code(line)) {
    blank = line.front() == '\n';
    lexer.skip_line();
    return {};
  }
  if (lexer.skip_plain_hash()) return read_directive(lexer);
  const Token head = lexer.next();
  blank = head.ends_line();
  if (blank) return {};
  if (head.is("#")) return read_directive(lexer);
  const bool once = head.is("_Pragma") && is_pragma_once_operator(LineReader{lexer});
  lexer.skip_line();
  return once ? std::optional{Directive{Kind::once}} : std::nullopt;
}

}  // namespace

Outline outline(std::string_view text, Language language) {
  Outline file;
  if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos) {
    file.fault = {zero, "the file holds a zero byte; if it is source text, save it as UTF-8"};
    return file;
  }
  // The first and the last line that are not blank.
  std::optional<std::size_t> first;
  std::size_t last = 0;
  std::size_t counted = 0;
  Lexer lexer{text, language};
  while (lexer.offset() < text.size()) {
    const std::size_t begin = lexer.offset();
    bool blank = false;
    std::optional<Directive> directive = read_line(lexer, text.substr(begin), blank);
    if (blank) continue;
    first = first.value_or(begin);
    last = begin;
    if (!directive) continue;
    if (file.directives.size() == limits::steps) {
      file.fault = {begin, fmt::format("the file has more than {} directives, which is the limit",
                                       limits::steps)};
      return file;
    }
    directive->begin = begin;
    directive->end = lexer.offset();
    directive->operand = std::max(directive->operand, begin);
    directive->begin_line = file.end_line + count_lines(text.substr(counted, begin - counted));
    directive->end_line =
        directive->begin_line + count_lines(text.substr(begin, directive->end - begin));
    file.end_line = directive->end_line;
    counted = directive->end;
    file.directives.push_back(std::move(*directive));
  }
  file.end_line += count_lines(text.substr(counted));

  const std::size_t closer = check_conditionals(file);
  if (const auto comment = lexer.unclosed_comment()) {
    file.fault = {*comment, "this comment has no end"};
  }
  if (!file.fault && closer != 0 && file.directives[0].kind == Kind::ifndef &&
      file.directives[0].begin == first && file.directives[closer].begin == last) {
    find_guard(file, text, language);
  }
  find_special_names(file, text, language);
  find_hidden_uses(file, text, language);
  return file;
}

}  // namespace weft::source
