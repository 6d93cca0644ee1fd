#include "source/macros.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/core.h>

namespace weft::source {
namespace {

Token stringify(std::span<const Token> tokens, std::size_t offset) {
  std::string text = "\"";
  for (const Token& token : tokens) {
    if (token.spaced && text.size() > 1) text += ' ';
    const bool literal = token.kind == Token::Kind::string || token.kind == Token::Kind::character;
    for (const char c : token.text) {
      if (literal && (c == '"' || c == '\\')) text += '\\';
      text += c;
    }
  }
  return {.kind = Token::Kind::string, .text = text + '"', .offset = offset};
}

/// The index of the parenthesis that closes the one at `open`, or the size.
std::size_t closing_parenthesis(std::span<const Token> tokens, std::size_t open) {
  std::size_t depth = 0;
  for (std::size_t i = open; i < tokens.size(); ++i) {
    if (tokens[i].is("(")) ++depth;
    if (tokens[i].is(")") && --depth == 0) return i;
  }
  return tokens.size();
}

/// Reads a parameter list from behind its "(", and gives the tokens that follow it.
std::optional<std::span<const Token>> parse_parameters(std::span<const Token> rest, Macro& macro) {
  const auto accept = [&](std::string_view spelling) {
    const bool found = !rest.empty() && rest.front().is(spelling);
    if (found) rest = rest.subspan(1);
    return found;
  };
  if (accept(")")) return rest;
  do {
    const bool named = !rest.empty() && rest.front().kind == Token::Kind::identifier;
    macro.parameters.push_back(named ? rest.front().text : "__VA_ARGS__");
    if (named) rest = rest.subspan(1);
    macro.variadic = accept("...");
    if ((!named && !macro.variadic) || macro.parameters.size() > limits::nesting) return {};
  } while (!macro.variadic && accept(","));
  return accept(")") ? std::optional{rest} : std::nullopt;
}

}  // namespace

std::optional<Macro> parse_macro(std::span<const Token> tokens) {
  if (tokens.empty() || tokens.front().kind != Token::Kind::identifier) return {};
  Macro macro{.name = tokens.front().text};
  std::optional body = tokens.subspan(1);
  macro.function_like = tokens.size() > 1 && tokens[1].is("(") && !tokens[1].spaced;
  if (macro.function_like) body = parse_parameters(tokens.subspan(2), macro);
  if (!body || (!body->empty() && (body->front().is("##") || body->back().is("##")))) return {};
  macro.body.assign(body->begin(), body->end());
  return macro;
}

struct Expander::Call {
  const Macro& macro;
  const Token& use;
  std::size_t depth;
  std::vector<Tokens> arguments{};
  /// Each is expanded when it is first needed.
  std::vector<std::optional<Tokens>> expanded{};
  bool in_optional = false;

  std::optional<std::size_t> parameter(const Token& token) const {
    const auto found = std::ranges::find(macro.parameters, token.text);
    if (found == macro.parameters.end()) return {};
    return static_cast<std::size_t>(found - macro.parameters.begin());
  }
};

Expander::Expander(Lookup lookup, Language language, std::size_t budget)
    : lookup_{std::move(lookup)}, language_{language}, budget_{budget} {}

std::vector<Token> Expander::expand(std::span<const Token> tokens) {
  return start(tokens, false);
}

std::vector<Token> Expander::expand_condition(std::span<const Token> tokens) {
  return start(tokens, true);
}

Expander::Tokens Expander::start(std::span<const Token> tokens, bool condition) {
  active_.clear();
  condition_ = condition;
  made_tokens_ = false;
  return scan(tokens, 0);
}

Expander::Tokens Expander::scan(std::span<const Token> tokens, std::size_t depth) {
  Input input{{tokens.rbegin(), tokens.rend()}, active_.size()};
  Tokens output;
  output.reserve(tokens.size());
  bool inherited_space = false;
  while (!input.pending.empty()) {
    Token token = read(input);
    token.spaced = std::exchange(inherited_space, false) || token.spaced;
    if (condition_ && depth == 0 && token.is("defined")) {
      output.push_back(std::move(token));
      if (!input.pending.empty()) output.push_back(read(input));
      if (!input.pending.empty() && output.back().is("(")) output.push_back(read(input));
      continue;
    }
    const Macro* macro =
        token.kind == Token::Kind::identifier && !token.painted ? lookup_(token) : nullptr;
    if (macro != nullptr && macro->function_like) {
      const auto next = std::find_if(input.pending.rbegin(), input.pending.rend(),
                                     [](const Token& t) { return !t.ends_line(); });
      if (next == input.pending.rend() || !next->is("(")) macro = nullptr;
    }
    if (macro == nullptr) {
      output.push_back(std::move(token));
      continue;
    }
    if (depth + active_.size() >= limits::nesting) {
      throw MacroError{fmt::format("macro '{}' is nested more than {} deep, which is the limit",
                                   token.text, limits::nesting),
                       token.offset, true};
    }

    Call call{*macro, token, depth};
    if (macro->function_like) call.arguments = read_arguments(input, *macro, token);
    call.expanded.resize(call.arguments.size());
    Tokens replacement = substitute(call, macro->body);
    if (!replacement.empty()) replacement.front().spaced = false;
    inherited_space = token.spaced;
    active_.push_back({macro, input.pending.size()});
    input.pending.insert(input.pending.end(), std::make_move_iterator(replacement.rbegin()),
                         std::make_move_iterator(replacement.rend()));
  }
  active_.resize(input.outer);
  return output;
}

Token Expander::read(Input& input) {
  while (active_.size() > input.outer && active_.back().floor >= input.pending.size()) {
    active_.pop_back();
  }
  Token token = std::move(input.pending.back());
  input.pending.pop_back();
  if (token.kind == Token::Kind::identifier && !token.painted) {
    token.painted =
        std::ranges::any_of(active_, [&](const Active& a) { return a.macro->name == token.text; });
  }
  return token;
}

std::vector<Expander::Tokens> Expander::read_arguments(Input& input, const Macro& macro,
                                                       const Token& use) {
  while (!read(input).is("(")) {
  }
  const std::size_t wanted = macro.parameters.size();
  std::vector<Tokens> arguments(1);
  bool after_newline = false;
  for (std::size_t depth = 0;;) {
    if (input.pending.empty()) {
      throw MacroError{fmt::format("the call of macro '{}' has no ')'", macro.name), use.offset};
    }
    Token token = read(input);
    spend({&token, 1}, use);
    token.spaced = std::exchange(after_newline, token.ends_line()) || token.spaced;
    if (token.is(")") && depth-- == 0) break;
    if (token.is("(")) ++depth;
    if (token.is(",") && depth == 0 && !(macro.variadic && arguments.size() == wanted)) {
      arguments.emplace_back();
    } else if (!token.ends_line()) {
      arguments.back().push_back(std::move(token));
    }
  }
  if (wanted == 0 && arguments.size() == 1 && arguments.front().empty()) arguments.clear();
  if (macro.variadic && arguments.size() + 1 == wanted) arguments.emplace_back();
  if (arguments.size() != wanted) {
    throw MacroError{fmt::format("macro '{}' takes {} argument{}, not {}", macro.name, wanted,
                                 wanted == 1 ? "" : "s", arguments.size()),
                     use.offset};
  }
  return arguments;
}

Expander::Tokens Expander::substitute(Call& call, std::span<const Token> body) {
  Tokens output;
  bool left_is_empty = true;
  bool inherited_space = false;
  for (std::size_t i = 0; i < body.size(); ++i) {
    const bool pasted = body[i].is("##") && i + 1 < body.size();
    if (pasted) ++i;
    const bool rest_after_comma = pasted && !left_is_empty && output.back().is(",") &&
                                  call.macro.variadic && body[i].is(call.macro.parameters.back());
    inherited_space = inherited_space || (!pasted && body[i].spaced);
    Tokens tokens = operand(call, body, i, pasted);
    spend(tokens, call.use);
    if (tokens.empty()) {
      if (rest_after_comma) output.pop_back();
      left_is_empty = left_is_empty || !pasted || rest_after_comma;
      continue;
    }
    auto first = tokens.begin();
    if (!rest_after_comma) first->spaced = std::exchange(inherited_space, false);
    if (pasted && !left_is_empty && !rest_after_comma) paste(output.back(), *first++, call.use);
    output.insert(output.end(), std::make_move_iterator(first),
                  std::make_move_iterator(tokens.end()));
    left_is_empty = false;
  }
  return output;
}

/// What the part of the body at `index` stands for. Leaves `index` on the part's last token.
Expander::Tokens Expander::operand(Call& call, std::span<const Token> body, std::size_t& index,
                                   bool pasted) {
  const auto expanded = [&](std::size_t argument) -> const Tokens& {
    std::optional<Tokens>& tokens = call.expanded[argument];
    if (!tokens) tokens = scan(call.arguments[argument], call.depth + 1);
    return *tokens;
  };
  const Token& token = body[index];
  const Token* next = index + 1 < body.size() ? &body[index + 1] : nullptr;
  if (const auto argument =
          next != nullptr && token.is("#") ? call.parameter(*next) : std::nullopt) {
    ++index;
    made_tokens_ = true;
    return {stringify(call.arguments[*argument], call.use.offset)};
  }
  if (const auto argument = call.parameter(token)) {
    const bool raw = pasted || (next != nullptr && next->is("##"));
    return raw ? call.arguments[*argument] : expanded(*argument);
  }
  if (call.macro.variadic && !call.in_optional && token.is("__VA_OPT__") && next != nullptr &&
      next->is("(")) {
    const std::size_t first = index + 2;
    index = closing_parenthesis(body, index + 1);
    if (expanded(call.arguments.size() - 1).empty()) return {};
    call.in_optional = true;
    Tokens tokens = substitute(call, body.subspan(first, index - first));
    call.in_optional = false;
    return tokens;
  }
  return {Token{.kind = token.kind, .text = token.text, .offset = call.use.offset}};
}

void Expander::paste(Token& left, const Token& right, const Token& use) {
  const std::string text = left.text + right.text;
  Lexer lexer{text, language_};
  const Token joined = lexer.next();
  if (joined.ends_line() || lexer.offset() != text.size()) {
    throw MacroError{fmt::format("pasting '{}' and '{}' in macro '{}' does not give one token",
                                 left.text, right.text, use.text),
                     use.offset};
  }
  left = {.kind = joined.kind, .spaced = left.spaced, .text = joined.text, .offset = left.offset};
  spend({&left, 1}, use);
  made_tokens_ = true;
}

void Expander::spend(std::span<const Token> tokens, const Token& use) {
  // A long token counts as several, or repeated pasting could double one without bound.
  ++spent_;
  for (const Token& token : tokens) spent_ += token.text.size() / 32;
  spent_ += tokens.empty() ? 0 : tokens.size() - 1;
  if (spent_ > budget_) {
    throw MacroError{
        fmt::format("macros expand to more than {} tokens, which is the limit", budget_),
        use.offset, true};
  }
}

}  // namespace weft::source
