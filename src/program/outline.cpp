#include "program/outline.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace weft::program {
namespace {

using source::Token;

bool opens_brace(const Token& token) {
  return token.is("{");
}

/// Whether a brace is spelt `<%` or `%>`, which the lexer gives as two tokens.
bool has_digraph(std::span<const Token> line) {
  return std::ranges::adjacent_find(line, [](const Token& a, const Token& b) {
           return (a.is("<") && b.is("%")) || (a.is("%") && b.is(">"));
         }) != line.end();
}

/// How deep a token lies in braces and in parentheses.
struct Nesting {
  int braces = 0;
  int parentheses = 0;

  void pass(const Token& token) {
    braces += (opens_brace(token) ? 1 : 0) - (token.is("}") ? 1 : 0);
    parentheses += (token.is("(") ? 1 : 0) - (token.is(")") ? 1 : 0);
  }
  bool outermost() const { return braces == 0 && parentheses == 0; }
  bool negative() const { return braces < 0 || parentheses < 0; }
  bool operator==(const Nesting&) const = default;
};

bool is_balanced(std::span<const Token> tokens) {
  Nesting nesting;
  for (const Token& token : tokens) {
    nesting.pass(token);
    if (nesting.negative()) return false;
  }
  return nesting.outermost();
}

bool has_token(std::span<const Token> tokens, std::string_view text) {
  return std::ranges::any_of(tokens, [&](const Token& token) { return token.is(text); });
}

/// The length of the declaration that balanced tokens start with.
std::size_t declaration_length(std::span<const Token> tokens) {
  Nesting nesting;
  bool may_be_function = true;
  bool in_body = false;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (nesting.outermost()) {
      if (tokens[i].is(";")) return i + 1;
      if (tokens[i].is("typedef") || tokens[i].is("=")) may_be_function = false;
      in_body = may_be_function && opens_brace(tokens[i]) && i > 0 && tokens[i - 1].is(")");
    }
    nesting.pass(tokens[i]);
    if (in_body && nesting.outermost()) return i + 1;
  }
  return tokens.size();
}

/// Whether a declaration that is no plain function may be of a variable that can change.
bool may_declare_state(std::span<const Token> tokens) {
  Nesting nesting;
  std::vector<Token> outer;
  for (const Token& token : tokens) {
    if (nesting.outermost()) outer.push_back(token);
    nesting.pass(token);
  }
  if (outer.front().is("typedef") || outer.front().is(";")) return false;
  if (has_token(outer, "global") || has_token(outer, "__global")) return true;
  if (has_token(outer, "constant") || has_token(outer, "__constant")) return false;
  // What is left of `struct Name {...};`.
  return outer.size() < 3 || outer.size() > 4 || !opens_brace(outer[outer.size() - 2]);
}

/// Whether a macro's or a function's body has a `static` that is not a function's.
bool has_static_variable(std::span<const Token> body) {
  return std::ranges::adjacent_find(body, [](const Token& a, const Token& b) {
           return a.is("static") && !b.is("inline") && !b.is("constant") && !b.is("__constant");
         }) != body.end();
}

}  // namespace

Outline::Outline(std::string_view text) {
  Tokens code = read_directives(text);
  if (!balanced_ || !is_balanced(code)) {
    shared_ = std::move(code);
    has_state_ = true;
    return;
  }
  for (std::span<const Token> rest = code; !rest.empty();) {
    const auto declaration = rest.first(declaration_length(rest));
    add_declaration({declaration.begin(), declaration.end()});
    rest = rest.subspan(declaration.size());
  }
}

/// Takes note of the directives, and gives the tokens between them.
Outline::Tokens Outline::read_directives(std::string_view text) {
  Tokens code;
  Nesting nesting;
  std::vector<Nesting> at_conditions;
  for (source::Lexer lexer{text}; lexer.offset() < text.size();) {
    Tokens line = lexer.rest_of_line();
    if (has_digraph(line)) balanced_ = false;
    // A backslash between tokens starts a universal character name, as in `gr\u00f6\u00dfe`.
    if (has_token(line, "\\")) shows_all_ = false;
    if (line.empty() || !line[0].is("#")) {
      for (const Token& token : line) nesting.pass(token);
      code.insert(code.end(), std::move_iterator{line.begin()}, std::move_iterator{line.end()});
      continue;
    }
    const std::string_view directive = line.size() > 1 ? line[1].text : std::string_view{};
    if (directive == "define" && line.size() > 2) {
      const Tokens& body =
          macros_.emplace(line[2].text, Tokens{line.begin() + 3, line.end()})->second;
      balanced_ = balanced_ && is_balanced(body);
      has_state_ = has_state_ || has_static_variable(body);
      continue;
    }
    for (const Token& token : line) directive_words_.insert(token.text);
    if (directive.starts_with("include") || directive == "import") shows_all_ = false;
    if (directive.starts_with("if")) {
      at_conditions.push_back(nesting);
    } else if ((directive.starts_with("el") || directive == "endif") && !at_conditions.empty()) {
      balanced_ = balanced_ && at_conditions.back() == nesting;
      if (directive == "endif") at_conditions.pop_back();
    }
  }
  return code;
}

void Outline::add_declaration(Tokens tokens) {
  const auto body = std::ranges::find_if(tokens, opens_brace);
  Words names;
  bool plain = body == tokens.end() || (body != tokens.begin() && body[-1].is(")"));
  Nesting nesting;
  for (auto token = tokens.begin(); token != body; nesting.pass(*token++)) {
    if (!nesting.outermost()) continue;
    // A macro in front of a function may expand to other functions.
    if (macros_.contains(token->text)) shared_.push_back(*token);
    if (token->is("=") || token->is("typedef")) plain = false;
    if (!token->is("(")) continue;
    const bool named = token != tokens.begin() && token[-1].kind == Token::Kind::identifier;
    if (!named || macros_.contains(token[-1].text)) {
      plain = false;
    } else if (!token[-1].text.starts_with("__attribute")) {
      names.insert(token[-1].text);
    }
  }
  if (plain && !names.empty()) {
    has_state_ = has_state_ || has_static_variable({body, tokens.end()});
    for (const std::string& name : names) functions_.emplace(name, tokens);
  } else {
    has_state_ = has_state_ || may_declare_state(tokens);
    shared_.insert(shared_.end(), tokens.begin(), tokens.end());
  }
}

bool Outline::Reach::may_spell(std::string_view name, bool or_longer) const {
  const auto finishes = [&](std::string_view rest) {
    const auto word = words.lower_bound(rest);
    return word != words.end() && (or_longer ? word->starts_with(rest) : *word == rest);
  };
  if (!pastes) return finishes(name);

  // The driver's own macros, such as __LINE__, can supply digits.
  const auto is_piece = [&](std::string_view piece) {
    return words.contains(piece) || piece.find_first_not_of("0123456789") == std::string_view::npos;
  };
  std::vector<std::size_t> starts{0};
  for (std::size_t end = 1; end <= name.size(); ++end) {
    const auto reaches_end = [&](std::size_t start) {
      return is_piece(name.substr(start, end - start));
    };
    if (std::ranges::any_of(starts, reaches_end)) starts.push_back(end);
  }
  return std::ranges::any_of(starts, [&](std::size_t start) {
    return start == name.size() || finishes(name.substr(start));
  });
}

Outline::Reach Outline::reach(std::string_view function) const {
  Reach reach;
  std::vector<const Tokens*> pending{&shared_};
  const auto meet = [&](const std::string& word) {
    if (!reach.words.insert(word).second) return;
    for (const auto* definitions : {&macros_, &functions_}) {
      const auto [first, last] = definitions->equal_range(word);
      for (auto found = first; found != last; ++found) pending.push_back(&found->second);
    }
  };
  meet(std::string{function});
  while (!pending.empty()) {
    for (const Tokens* tokens : std::exchange(pending, {})) {
      for (const Token& token : *tokens) {
        reach.pastes = reach.pastes || token.is("##");
        if (token.kind == Token::Kind::identifier || token.kind == Token::Kind::number)
          meet(token.text);
      }
    }
    if (!pending.empty() || !reach.pastes) continue;
    for (const auto* definitions : {&macros_, &functions_}) {
      for (const auto& definition : *definitions) {
        if (reach.may_spell(definition.first)) meet(definition.first);
      }
    }
  }
  return reach;
}

std::vector<Token> Outline::tokens_of(std::string_view function) const {
  Tokens tokens;
  const auto [first, last] = functions_.equal_range(function);
  for (auto found = first; found != last; ++found) {
    tokens.insert(tokens.end(), found->second.begin(), found->second.end());
  }
  return tokens;
}

bool Outline::only_declares(std::string_view name) const {
  const auto [first, last] = functions_.equal_range(name);
  return first != last &&
         std::none_of(first, last, [](const auto& named) { return named.second.back().is("}"); });
}

bool Outline::claims(std::string_view name) const {
  return macros_.contains(name) || functions_.contains(name) || directive_words_.contains(name);
}

}  // namespace weft::program
