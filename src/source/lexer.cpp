#include "source/lexer.hpp"

#include <algorithm>
#include <array>

namespace weft::source {
namespace {

constexpr int end_of_text = -1;

constexpr bool is_digit(int c) {
  return c >= '0' && c <= '9';
}
constexpr bool is_letter(int c) {
  return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_';
}
constexpr bool is_word_char(int c) {
  return is_letter(c) || is_digit(c) || c == '$' || c >= 0x80;
}
constexpr bool is_blank(int c) {
  return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

/// The length of the Unicode space that `text` starts with, or 0. Code that is pasted from a web
/// page holds them, and Clang takes them for blanks.
std::size_t unicode_blank_size(std::string_view text) {
  if (text.starts_with("\u00a0") || text.starts_with("\xc2\x85")) return 2;
  const std::string_view head = text.substr(0, 3);
  if (head.size() == 3 && head >= "\u2000" && head <= "\u200a") return 3;
  constexpr std::array others{"\u1680", "\u180e", "\u2028", "\u2029", "\u202f", "\u205f", "\u3000"};
  return std::ranges::find(others, head) != others.end() ? 3 : 0;
}

/// The characters that can end a line, hide its end, or start what hides it.
constexpr std::array<bool, 256> line_stoppers = [] {
  std::array<bool, 256> table{};
  for (const char c : std::string_view{"\n/\"'\\?"}) table[static_cast<unsigned char>(c)] = true;
  return table;
}();

/// The end of the run of ASCII letters, digits and underscores that starts at `offset`.
std::size_t end_of_word(std::string_view text, std::size_t offset) {
  static constexpr std::array<bool, 256> in_word = [] {
    std::array<bool, 256> table{};
    for (int c = 0; c < 128; ++c) table[static_cast<std::size_t>(c)] = is_letter(c) || is_digit(c);
    return table;
  }();
  while (offset < text.size() && in_word[static_cast<unsigned char>(text[offset])]) ++offset;
  return offset;
}

/// Each of these is also one without its last character, so they can be matched greedily.
bool is_long_punctuator(std::string_view text, bool cxx) {
  static constexpr std::array<std::string_view, 23> common{
      "##", "->", "++", "--", "<<", ">>", "<=", ">=", "==",  "!=",  "&&", "||",
      "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "%:"};
  if (std::string_view{"#>+-<=&|:*"}.find(text.back()) == std::string_view::npos) return false;
  return std::ranges::find(common, text) != common.end() ||
         (cxx && (text == "::" || text == ".*" || text == "->*"));
}

}  // namespace

Lexer::Char Lexer::translate(std::size_t offset) const {
  while (offset < text_.size()) {
    Char found{static_cast<unsigned char>(text_[offset]), offset + 1};
    if (found.value == '?' && !cxx_ && offset + 2 < text_.size() && text_[offset + 1] == '?') {
      const std::size_t trigraph = std::string_view{"=/'()!<>-"}.find(text_[offset + 2]);
      if (trigraph != std::string_view::npos) found = {"#\\^[]|{}~"[trigraph], offset + 3};
    }
    if (found.value != '\\') return found;
    std::size_t after = found.next;
    while (after < text_.size() && is_blank(text_[after])) ++after;
    if (after == text_.size() || text_[after] != '\n') return found;
    offset = after + 1;
  }
  return {end_of_text, text_.size()};
}

void Lexer::take(Token& token) {
  const Char c = at(offset_);
  token.text += static_cast<char>(c.value);
  offset_ = c.next;
}

bool Lexer::skip_blanks() {
  for (bool skipped = false;; skipped = true) {
    const Char c = at(offset_);
    if (is_blank(c.value)) {
      offset_ = c.next;
      while (offset_ < text_.size() && text_[offset_] == ' ') ++offset_;
    } else if (c.value == '/' && at(c.next).value == '/') {
      skip_line_comment();
    } else if (c.value == '/' && at(c.next).value == '*') {
      skip_block_comment(at(c.next).next);
    } else if (c.value >= 0x80 && unicode_blank_size(text_.substr(c.next - 1)) != 0) {
      offset_ = c.next - 1 + unicode_blank_size(text_.substr(c.next - 1));
    } else {
      // A token's offset lies behind the continued lines that come before it.
      if (c.value != end_of_text && text_[c.next - 1] == static_cast<char>(c.value)) {
        offset_ = c.next - 1;
      }
      return skipped;
    }
  }
}

void Lexer::skip_line_comment() {
  while (true) {
    const std::size_t end = std::min(text_.find('\n', offset_), text_.size());
    std::string_view line = text_.substr(offset_, end - offset_);
    while (!line.empty() && is_blank(line.back())) line.remove_suffix(1);
    const bool continued = line.ends_with('\\') || (!cxx_ && line.ends_with("?\?/"));
    offset_ = end;
    if (!continued || end == text_.size()) return;
    ++offset_;
  }
}

void Lexer::skip_block_comment(std::size_t body) {
  for (std::size_t star = text_.find('*', body); star != std::string_view::npos;
       star = text_.find('*', star + 1)) {
    if (const Char c = at(star + 1); c.value == '/') {
      offset_ = c.next;
      return;
    }
  }
  unclosed_comment_ = offset_;
  offset_ = text_.size();
}

void Lexer::read_word(Token& token) {
  token.kind = Token::Kind::identifier;
  const std::size_t start = offset_;
  offset_ = end_of_word(text_, start);
  token.text = text_.substr(start, offset_ - start);
  // The rest, if any, is behind a continued line or is not ASCII.
  Char c = at(offset_);
  for (; is_word_char(c.value); c = at(offset_)) {
    if (c.value >= 0x80 && unicode_blank_size(text_.substr(c.next - 1)) != 0) return;
    token.text += static_cast<char>(c.value);
    offset_ = c.next;
  }
  if (c.value != '"' && c.value != '\'') return;
  std::string_view prefix = token.text;
  const bool raw = cxx_ && c.value == '"' && prefix.ends_with('R');
  if (raw) prefix.remove_suffix(1);
  const bool encoding = prefix.empty() || prefix == "L" ||
                        (cxx_ && (prefix == "u" || prefix == "U" || prefix == "u8"));
  if (encoding && !(raw && read_raw_string(token))) read_quoted(token);
}

void Lexer::read_number(Token& token) {
  token.kind = Token::Kind::number;
  take(token);
  for (Char c = at(offset_);; c = at(offset_)) {
    const int previous = token.text.back() | 0x20;
    const bool sign = (c.value == '+' || c.value == '-') && (previous == 'e' || previous == 'p');
    const bool separator = cxx_ && c.value == '\'' && is_word_char(at(c.next).value);
    if (!is_letter(c.value) && !is_digit(c.value) && c.value != '.' && !sign && !separator) return;
    take(token);
  }
}

void Lexer::read_quoted(Token& token) {
  const int mark = peek();
  token.kind = Token::Kind::other;
  take(token);
  bool escaped = false;
  for (int c = peek(); c != '\n' && c != end_of_text; c = peek()) {
    take(token);
    if (c == mark && !escaped) {
      token.kind = mark == '"' ? Token::Kind::string : Token::Kind::character;
      return;
    }
    escaped = c == '\\' && !escaped;
  }
}

bool Lexer::read_raw_string(Token& token) {
  constexpr std::size_t longest_delimiter = 16;
  const std::size_t start = at(offset_).next;
  const std::string_view head = text_.substr(start, longest_delimiter + 1);
  const std::size_t size = head.find_first_of("() \\\t\n");
  if (size == std::string_view::npos || head[size] != '(') return false;

  const std::string closer = ')' + std::string{head.substr(0, size)} + '"';
  const std::size_t close = text_.find(closer, start + size);
  token.kind = close == std::string_view::npos ? Token::Kind::other : Token::Kind::string;
  offset_ = close == std::string_view::npos ? text_.size() : close + closer.size();
  token.text += text_.substr(start - 1, offset_ - start + 1);
  return true;
}

void Lexer::read_punctuator(Token& token) {
  take(token);
  const bool known =
      std::string_view{"[](){}.&*+-~!/%<>^|?:;=,#"}.find(token.text[0]) != std::string_view::npos;
  token.kind = known ? Token::Kind::punctuator : Token::Kind::other;
  const auto take_pair = [&](char first, char second) {
    const Char c = at(offset_);
    if (c.value != first || at(c.next).value != second) return false;
    offset_ = at(c.next).next;
    return true;
  };
  if (token.is(".") && take_pair('.', '.')) token.text = "...";
  for (int c = peek(); c > ' ' && !is_word_char(c); c = peek()) {
    if (!is_long_punctuator(token.text + static_cast<char>(c), cxx_)) break;
    take(token);
  }
  if (token.is("%:")) token.text = take_pair('%', ':') ? "##" : "#";
}

Token Lexer::next() {
  Token token;
  token.spaced = skip_blanks();
  token.offset = offset_;
  const Char c = at(offset_);
  if (c.value == end_of_text) {
    offset_ = text_.size();
  } else if (c.value == '\n') {
    token.kind = Token::Kind::newline;
    take(token);
  } else if (is_digit(c.value) || (c.value == '.' && is_digit(at(c.next).value))) {
    read_number(token);
  } else if (is_word_char(c.value)) {
    read_word(token);
  } else if (c.value == '"' || c.value == '\'') {
    read_quoted(token);
  } else {
    read_punctuator(token);
  }
  return token;
}

Token Lexer::next_header_name() {
  const std::size_t start = offset_;
  Token token{.kind = Token::Kind::header_name, .spaced = skip_blanks(), .offset = offset_};
  if (const int open = peek(); open == '<' || open == '"') {
    constexpr std::size_t longest_name = 4096;
    take(token);
    for (int c = peek(); c != '\n' && c != end_of_text && token.text.size() < longest_name;
         c = peek()) {
      take(token);
      if (c == (open == '<' ? '>' : '"')) return token;
    }
  }
  offset_ = start;
  return next();
}

bool Lexer::skip_plain_hash() {
  const std::size_t hash = std::min(text_.find_first_not_of(' ', offset_), text_.size());
  if (hash + 1 >= text_.size() || text_[hash] != '#') return false;
  if (!is_letter(text_[hash + 1]) && !is_blank(text_[hash + 1])) return false;
  offset_ = hash + 1;
  return true;
}

std::string_view Lexer::next_plain_word() {
  const std::size_t start = std::min(text_.find_first_not_of(' ', offset_), text_.size());
  const std::size_t end = end_of_word(text_, start);
  if (end == start || end == text_.size() || is_digit(text_[start])) return {};
  if (!is_blank(text_[end]) && text_[end] != '\n' && text_[end] != '(') return {};
  offset_ = end;
  return text_.substr(start, end - start);
}

std::vector<Token> Lexer::rest_of_line() {
  std::vector<Token> tokens;
  tokens.reserve(8);
  while (true) {
    const bool operand = tokens.size() >= 2 && tokens.back().is("(") &&
                         tokens[tokens.size() - 2].text.starts_with("__has_include");
    Token token = operand ? next_header_name() : next();
    if (token.ends_line()) return tokens;
    tokens.push_back(std::move(token));
  }
}

void Lexer::skip_line() {
  while (true) {
    std::size_t stop = offset_;
    while (stop < text_.size() && !line_stoppers[static_cast<unsigned char>(text_[stop])]) ++stop;
    if (stop < text_.size() && text_[stop] == '\n') {
      offset_ = stop + 1;
      return;
    }
    if (stop + 1 < text_.size() && (text_[stop] == '/' || text_[stop] == '?')) {
      // A comment, or an operator with a blank behind it, needs no token.
      const std::size_t start = offset_;
      offset_ = text_[stop + 1] == ' ' ? stop + 1 : stop;
      if (skip_blanks()) continue;
      offset_ = start;
    }
    // In C++ the word before a quote decides what it means: 1'000, R"(...)".
    while (cxx_ && stop > offset_ && is_word_char(text_[stop - 1])) --stop;
    offset_ = stop;
    if (next().ends_line()) return;
  }
}

std::vector<Token> tokenize(std::string_view text, Language language) {
  std::vector<Token> tokens;
  Lexer lexer{text, language};
  for (Token token = lexer.next(); token.kind != Token::Kind::end; token = lexer.next()) {
    tokens.push_back(std::move(token));
  }
  return tokens;
}

std::string spell(std::span<const Token> tokens) {
  std::string text;
  for (const Token& token : tokens) {
    if (token.spaced && !text.empty()) text += ' ';
    text += token.text;
  }
  return text;
}

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text.front()) &&
         std::ranges::all_of(text, [](char c) { return is_letter(c) || is_digit(c); });
}

std::string quote(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || (c == '?' && literal.back() == '?')) literal += '\\';
    literal += c == '\n' || c == '\r' || c == '\0' ? ' ' : c;
  }
  return literal + '"';
}

}  // namespace weft::source
