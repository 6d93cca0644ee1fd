#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <weft/source.hpp>

namespace weft::source {

/// A preprocessing token.
struct Token {
  enum class Kind : std::uint8_t {
    identifier,
    number,
    string,
    character,
    /// `<name>` or `"name"`, where the preprocessor expects one.
    header_name,
    punctuator,
    /// A stray character, or an unclosed quote with the rest of its line.
    other,
    newline,
    end,
  };

  Kind kind = Kind::end;
  /// Whether a blank or a comment comes before it.
  bool spaced = false;
  /// It was met inside the expansion of the macro that it names, and is never expanded.
  bool painted = false;
  /// The spelling, with continued lines joined and `%:` written as `#`.
  std::string text{};
  /// Where it starts in the text.
  std::size_t offset = 0;

  bool is(std::string_view spelling) const { return text == spelling; }
  bool ends_line() const { return kind == Kind::newline || kind == Kind::end; }
};

/// Splits text, whose lines end in '\n', as Clang does. OpenCL C has trigraphs; CUDA has raw
/// strings, digit separators and `::`. No input is an error.
class Lexer {
 public:
  explicit Lexer(std::string_view text, Language language = Language::opencl_c)
      : text_{text}, cxx_{language != Language::opencl_c} {}

  /// The next token. A line's end inside a comment or after a backslash is no `newline`.
  Token next();
  /// As next(), but takes `<a/b.h>` or `"a\b.h"` as one `header_name`.
  Token next_header_name();
  /// Shortcuts for the usual spelling of a directive. Each takes the next token only if it is
  /// plainly a `#`, or plainly an identifier, and otherwise leaves it to next().
  bool skip_plain_hash();
  std::string_view next_plain_word();
  /// The tokens up to the end of the line, which is consumed. The operand of `__has_include` is
  /// read as a header name.
  std::vector<Token> rest_of_line();
  /// Moves past the end of the line, much faster than next() would.
  void skip_line();

  /// Where the next token, or the blanks before it, start.
  std::size_t offset() const { return offset_; }
  /// Where a comment starts that the text has ended in.
  std::optional<std::size_t> unclosed_comment() const { return unclosed_comment_; }

 private:
  /// A character after trigraphs and continued lines are dealt with, and the offset behind it.
  struct Char {
    int value;
    std::size_t next;
  };

  Char at(std::size_t offset) const {
    const bool plain = offset < text_.size() && text_[offset] != '\\' && text_[offset] != '?';
    return plain ? Char{static_cast<unsigned char>(text_[offset]), offset + 1} : translate(offset);
  }
  Char translate(std::size_t offset) const;
  int peek() const { return at(offset_).value; }
  void take(Token& token);
  bool skip_blanks();
  void skip_line_comment();
  void skip_block_comment(std::size_t body);
  void read_word(Token& token);
  void read_number(Token& token);
  void read_quoted(Token& token);
  bool read_raw_string(Token& token);
  void read_punctuator(Token& token);

  std::string_view text_;
  bool cxx_;
  std::size_t offset_ = 0;
  std::optional<std::size_t> unclosed_comment_;
};

/// All the tokens of a text, its newlines too, without the `end`.
std::vector<Token> tokenize(std::string_view text, Language language = Language::opencl_c);

/// The tokens as text, with one blank before each but the first that is `spaced`.
std::string spell(std::span<const Token> tokens);

/// Whether it is an identifier of ASCII letters, digits and underscores.
bool is_identifier(std::string_view text);

/// A string literal that holds `text`.
std::string quote(std::string_view text);

}  // namespace weft::source
