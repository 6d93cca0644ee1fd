#include "source/bounds/expansions.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <optional>

#include "source/condition.hpp"
#include "source/macro_table.hpp"
#include "source/macros.hpp"

namespace weft::source::bounds {
namespace {

using Tokens = std::vector<Token>;

/// Each costs a pass over the whole text.
constexpr std::size_t max_tests_tried_alone = 32;

/// One pass of the preprocessor, which asks `guess` about the tests that only a driver can decide.
class Pass {
 public:
  using Guess = std::function<bool(const std::string& test)>;
  explicit Pass(Guess guess) : guess_{std::move(guess)} {}

  /// Nothing if the pass meets an `#error`. Throws MacroError.
  std::optional<Tokens> run(std::span<const Tokens> lines) && {
    for (const std::span<const Token> line : lines) {
      if (!line[0].is("#")) {
        if (is_active()) pending_.insert(pending_.end(), line.begin(), line.end());
      } else if (line.size() > 1 && !obey(line[1], line.subspan(2))) {
        return std::nullopt;
      }
    }
    expand_pending();
    return std::move(tokens_);
  }

 private:
  enum class Branch { taken, awaited, past };

  bool is_active() const { return branches_.empty() || branches_.back() == Branch::taken; }

  bool obey(const Token& directive, std::span<const Token> operands) {
    const std::string_view name = directive.text;
    const auto decide = [&] { return passes(name, operands) ? Branch::taken : Branch::awaited; };
    if (name.starts_with("if")) {
      branches_.push_back(is_active() ? decide() : Branch::past);
    } else if (name.starts_with("el") && !branches_.empty()) {
      branches_.back() = branches_.back() == Branch::awaited ? decide() : Branch::past;
    } else if (name == "endif" && !branches_.empty()) {
      branches_.pop_back();
    } else if (is_active()) {
      return change_macros(directive, operands);
    }
    return true;
  }

  bool change_macros(const Token& directive, std::span<const Token> operands) {
    if (operands.empty()) return !directive.is("error");
    if (directive.text.starts_with("include") || operands[0].is("pop_macro")) {
      throw MacroError{"only the driver knows the macros from here on", directive.offset};
    }
    if (directive.is("define") || directive.is("undef")) {
      expand_pending();
      macros_[operands[0].text] = directive.is("define") ? parse_macro(operands) : std::nullopt;
    }
    return !directive.is("error");
  }

  Truth is_defined(const std::string& name) const {
    const auto found = macros_.find(name);
    return found != macros_.end() ? truth_of(found->second.has_value()) : drivers_.is_defined(name);
  }

  bool passes(std::string_view directive, std::span<const Token> operands) {
    if (directive == "else" || operands.empty()) return true;
    const bool names_macro = directive.ends_with("def");
    const Truth truth = names_macro ? is_defined(operands[0].text)
                                    : evaluate(expander_.expand_condition(operands),
                                               std::bind_front(&Pass::is_defined, this));
    const bool holds = truth == Truth::maybe ? guess_(spell(operands)) : truth == Truth::yes;
    return holds != directive.ends_with("ndef");
  }

  void expand_pending() {
    std::ranges::move(expander_.expand(pending_), std::back_inserter(tokens_));
    pending_.clear();
  }

  Guess guess_;
  const MacroTable drivers_{Language::opencl_c, true};
  std::map<std::string, std::optional<Macro>> macros_;
  Expander expander_{[this](const Token& name) -> const Macro* {
    const auto found = macros_.find(name.text);
    return found != macros_.end() && found->second ? &*found->second : nullptr;
  }};
  std::vector<Branch> branches_;
  Tokens pending_;
  Tokens tokens_;
};

}  // namespace

std::vector<Tokens> expansions(std::string_view text) {
  std::vector<Tokens> lines;
  for (Lexer lexer{text}; lexer.offset() < text.size();) {
    if (Tokens line = lexer.rest_of_line(); !line.empty()) lines.push_back(std::move(line));
  }

  std::vector<Tokens> found;
  std::vector<std::string> tests;
  const auto add = [&](bool all_pass, const std::string& passing) {
    auto tokens = Pass{[&](const std::string& test) {
                    if (std::ranges::count(tests, test) == 0) tests.push_back(test);
                    return all_pass || test == passing;
                  }}.run(lines);
    const auto is_same = [&](const Tokens& other) {
      return std::ranges::equal(*tokens, other, {}, &Token::text, &Token::text);
    };
    if (tokens && std::ranges::none_of(found, is_same)) found.push_back(std::move(*tokens));
  };
  try {
    add(false, {});
    if (!tests.empty()) add(true, {});
    for (std::size_t i = 0; i < std::min(tests.size(), max_tests_tried_alone); ++i) {
      add(false, std::string{tests[i]});
    }
  } catch (const MacroError&) {
    return {};
  }
  return found;
}

}  // namespace weft::source::bounds
