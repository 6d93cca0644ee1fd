#include "program/declarations.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "source/lexer.hpp"

namespace weft::program {
namespace {

/// Follows declarations token by token, and drops the bodies of functions.
class BodyFilter {
 public:
  void copy(std::span<const source::Token> tokens, std::string& text) {
    for (const source::Token& token : tokens) {
      const bool was_in_body = is_in_body_;
      pass(token);
      if (!was_in_body) text.append(token.spaced ? " " : "").append(is_in_body_ ? ";" : token.text);
    }
  }

  bool is_outermost() const { return depth_ == 0; }

 private:
  void pass(const source::Token& token) {
    if (is_outermost()) {
      if (token.is("typedef") || token.is("=")) may_be_function_ = false;
      if (token.is("(") && !previous_.starts_with("__attribute")) has_parameters_ = true;
      is_in_body_ = token.is("{") && previous_ == ")" && has_parameters_ && may_be_function_;
    }
    if (token.is("(") || token.is("{")) ++depth_;
    if (token.is(")") || token.is("}")) --depth_;
    previous_ = token.text;
    if (is_outermost() && (is_in_body_ || token.is(";"))) *this = {};
  }

  std::ptrdiff_t depth_ = 0;
  std::string previous_;
  bool may_be_function_ = true;
  bool has_parameters_ = false;
  bool is_in_body_ = false;
};

/// A macro that opens more than it closes stays as it is.
std::string definition_without_bodies(std::span<const source::Token> line) {
  auto replacement = line.begin() + 3;
  if (replacement != line.end() && replacement->is("(") && !replacement->spaced) {
    replacement = std::find_if(replacement, line.end(), [](auto& token) { return token.is(")"); });
    if (replacement != line.end()) ++replacement;
  }
  std::string text = source::spell({line.begin(), replacement});
  BodyFilter filter;
  filter.copy({replacement, line.end()}, text);
  return filter.is_outermost() ? text : source::spell(line);
}

}  // namespace

std::string without_function_bodies(std::string_view text) {
  std::string result;
  BodyFilter filter;
  // Each branch of a condition starts as the first did.
  std::vector<BodyFilter> at_conditions;
  for (source::Lexer lexer{text}; lexer.offset() < text.size(); result += '\n') {
    const std::vector<source::Token> line = lexer.rest_of_line();
    if (line.empty() || !line[0].is("#")) {
      filter.copy(line, result);
      continue;
    }
    const std::string_view directive = line.size() > 1 ? line[1].text : std::string_view{};
    result += directive == "define" && line.size() > 2 ? definition_without_bodies(line)
                                                       : source::spell(line);
    if (directive.starts_with("if")) at_conditions.push_back(filter);
    if (directive.starts_with("el") && !at_conditions.empty()) filter = at_conditions.back();
    if (directive == "endif" && !at_conditions.empty()) at_conditions.pop_back();
  }
  return result;
}

}  // namespace weft::program
