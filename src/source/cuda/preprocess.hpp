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

/// A conditional that would have gone another way with a higher `__CUDA_ARCH__`.
struct ArchitectureGuard {
  Position at{};
  /// The directive that compares it, which may be an earlier one that defines a macro.
  std::string condition{};
  std::string architecture{};
  /// Whether it leaves code out and puts none in its place.
  bool leaves_gap = false;
};

struct Lexemes {
  /// Those of compiler_header() and runtime_header(), then those of the text, then an `end`.
  std::vector<Lexeme> all{};
  std::size_t first_of_text = 0;
  /// In the order of the text.
  std::vector<ArchitectureGuard> guards{};
  /// How often parsers have looked at one.
  std::size_t reads = 0;
};

/// What nvcc and its host compiler define before a file's first line.
std::string_view compiler_header();

/// Preprocesses a text whose includes have been resolved. Throws Refusal.
Lexemes preprocess(std::string_view text);

}  // namespace weft::source::cuda
