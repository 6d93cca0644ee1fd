#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "source/cuda/refusal.hpp"
#include "source/lexer.hpp"

namespace weft::source::cuda {

/// A token after preprocessing.
struct Lexeme {
  Token::Kind kind = Token::Kind::end;
  std::string text{};
  Position at{};
  /// Whether a `#pragma pack` is in force.
  bool is_packed = false;

  bool is(std::string_view spelling) const { return text == spelling; }
  bool is_identifier() const { return kind == Token::Kind::identifier; }
};

/// Stands for `#pragma unroll`. The pragma's operand and a semicolon follow it.
inline constexpr std::string_view unroll_pragma = "#unroll";

struct Lexemes {
  /// Those of runtime_header(), then those of the text, then an `end`.
  std::vector<Lexeme> all{};
  std::size_t first_of_text = 0;
};

/// Preprocesses a text whose includes have been resolved. Throws Refusal.
Lexemes preprocess(std::string_view text);

}  // namespace weft::source::cuda
