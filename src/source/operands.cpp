#include "source/operands.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace weft::source {
namespace {

bool is_likely_drivers(std::string_view name) {
  return (name.starts_with("__") && !name.starts_with("__has_include")) ||
         name.starts_with("CL_VERSION_") || name.starts_with("cl_khr_");
}

bool is_in_capitals(std::string_view name) {
  return name.size() > 1 && std::ranges::none_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
}

}  // namespace

Operands::Operands(MacroTable& table, Language language)
    : table_{table},
      expander_{[this](const Token& name) { return look_up(name); }, language,
                limits::directive_tokens} {}

const Macro* Operands::look_up(const Token& identifier) {
  const MacroTable::Candidates& ids = table_.candidates(identifier.text);
  const bool untracked = std::ranges::binary_search(ids, MacroTable::untracked);
  if (untracked || ids.size() > 1) {
    met_.hidden_question = met_.hidden_question || table_.may_ask_for_header(identifier.text);
  }
  if (untracked) {
    met_.ambiguous = met_.drivers = true;
    return nullptr;
  }
  if (std::ranges::binary_search(ids, MacroTable::predefined)) {
    met_.unmentioned = true;
    met_.capitals = met_.capitals || is_in_capitals(identifier.text);
    met_.drivers = met_.drivers || is_likely_drivers(identifier.text);
  }
  if (ids.size() == 1 || ids.back() == MacroTable::predefined) return table_.macro(ids.back());
  met_.ambiguous = true;
  if (!choices_) return nullptr;

  auto choice = std::ranges::find(*choices_, identifier.text, &Choice::name);
  if (choice == choices_->end()) {
    MacroTable::Candidates options{ids.rbegin(), ids.rend()};
    if (std::erase_if(options, [](auto id) { return id <= MacroTable::predefined; }) != 0) {
      options.push_back(MacroTable::undefined);
    }
    choice = choices_->insert(choice, {identifier.text, std::move(options)});
  }
  return table_.macro(choice->options[choice->index]);
}

std::vector<Token> Operands::expand(std::span<const Token> tokens, bool condition) {
  met_ = {};
  try {
    return condition ? expander_.expand_condition(tokens) : expander_.expand(tokens);
  } catch (const MacroError& error) {
    if (error.past_limit) throw;
    return {};
  }
}

Operands::Condition Operands::condition(std::span<const Token> tokens,
                                        const HasInclude& has_include) {
  const std::vector<Token> expanded = expand(tokens, true);
  if (met_.hidden_question) return {.asks_driver = true};
  // Pasting or quoting a name hides it from the driver, which might have replaced it.
  const bool distorted = expander_.made_tokens() && (met_.ambiguous || met_.drivers);

  Condition result;
  std::vector<Token> answered;
  bool asks = false;
  for (auto token = expanded.begin(); token != expanded.end(); ++token) {
    const bool next = token->is("__has_include_next");
    if ((!next && !token->is("__has_include")) || token + 1 == expanded.end() ||
        !token[1].is("(")) {
      answered.push_back(*token);
      continue;
    }
    const auto close = std::ranges::find(token, expanded.end(), ")", &Token::text);
    const auto header = header_name_of({token + 2, close});
    if (!header || close == expanded.end() || distorted) return {.asks_driver = true};
    answered.push_back(
        {.kind = Token::Kind::number, .text = has_include(*header, next) ? "1" : "0"});
    asks = true;
    token = close;
  }
  if (asks) result.answered = base::join(answered, " ", &Token::text);
  // A macro that is not known may hold operators, and so change the meaning of the rest.
  if (!met_.ambiguous && !(expander_.made_tokens() && met_.unmentioned)) {
    result.truth = evaluate(answered, [&](const auto& name) { return table_.is_defined(name); });
  }
  return result;
}

std::vector<Operands::Reading> Operands::readings(std::span<const Token> tokens) {
  constexpr std::size_t most = 64;
  if (auto header = header_name_of(tokens.first(std::min<std::size_t>(tokens.size(), 1)))) {
    return {{.header = std::move(header)}};
  }
  std::vector<Reading> found;
  std::vector<Choice>& choices = choices_.emplace();
  do {
    Reading& reading = found.emplace_back();
    reading.header = header_name_of(expand(tokens));
    reading.guessed = met_.capitals;
    for (const Choice& choice : choices) {
      reading.definitions.emplace_back(choice.name, choice.options[choice.index]);
    }
    if (met_.drivers || found.size() > most) {
      found.clear();
      break;
    }
    while (!choices.empty() && ++choices.back().index == choices.back().options.size()) {
      choices.pop_back();
    }
  } while (!choices.empty());
  choices_.reset();
  return found;
}

}  // namespace weft::source
