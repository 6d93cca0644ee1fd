#include "source/local_variables.hpp"

#include "source/lexer.hpp"

namespace weft::source {
namespace {

/// Whether what follows a `local` is a type with a star, and declares nothing else.
bool is_lone_pointer(Lexer lexer) {
  constexpr int most_tokens = 1000;
  Token token = lexer.next();
  while (token.kind == Token::Kind::identifier) token = lexer.next();
  if (!token.is("*")) return false;
  bool has_comma = false;
  for (int depth = 0, count = 0; count < most_tokens; ++count) {
    token = lexer.next();
    if (token.is("(")) ++depth;
    if (token.is(")") && --depth < 0) return true;  // A parameter or a cast.
    if (token.is(";")) return !has_comma;
    has_comma = has_comma || (depth == 0 && token.is(","));
  }
  return false;
}

}  // namespace

bool may_declare_local_variable(std::string_view text) {
  Lexer lexer{text};
  for (Token token = lexer.next(); token.kind != Token::Kind::end; token = lexer.next()) {
    if (token.text.ends_with("local") && !is_lone_pointer(lexer)) return true;
  }
  return false;
}

}  // namespace weft::source
