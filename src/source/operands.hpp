#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "source/finder.hpp"
#include "source/macro_table.hpp"

namespace weft::source {

/// Works out what the operands of directives mean, as far as a MacroTable tells. Each function
/// throws MacroError when an expansion passes a limit.
class Operands {
 public:
  Operands(MacroTable& table, Language language);
  Operands(const Operands&) = delete;
  Operands& operator=(const Operands&) = delete;

  struct Condition {
    Truth truth = Truth::maybe;
    /// The condition for the driver, if it asks for headers: each `__has_include` is answered.
    std::optional<std::string> answered{};
    /// It asks for a header whose name the host cannot know.
    bool asks_driver = false;
  };
  using HasInclude = std::function<bool(const HeaderName& header, bool next)>;
  Condition condition(std::span<const Token> tokens, const HasInclude& has_include);

  /// What an `#include` names if its macros have these definitions. `undefined` stands for any that
  /// is not the program's.
  struct Reading {
    std::vector<std::pair<std::string, MacroTable::Id>> definitions{};
    std::optional<HeaderName> header{};
    /// A name was taken as it stands, though the driver might define it.
    bool guessed = false;
  };
  /// Every possible reading, or none if the name depends on the driver.
  std::vector<Reading> readings(std::span<const Token> tokens);

  /// With the macros expanded that have one possible definition. Empty if one is misused.
  std::vector<Token> expand(std::span<const Token> tokens, bool condition = false);

 private:
  /// A macro with several possible definitions, and the one that is being tried.
  struct Choice {
    std::string name;
    MacroTable::Candidates options;
    std::size_t index = 0;
  };

  const Macro* look_up(const Token& identifier);

  MacroTable& table_;
  Expander expander_;
  /// Engaged while readings() tries them in turn.
  std::optional<std::vector<Choice>> choices_;
  /// What the last expansion met.
  struct {
    /// A macro of the program's whose definition is not known, and one that may hold __has_include.
    bool ambiguous = false;
    bool hidden_question = false;
    /// A name that a driver could define, one that looks like a macro, and one of the driver's
    /// style.
    bool unmentioned = false;
    bool capitals = false;
    bool drivers = false;
  } met_;
};

}  // namespace weft::source
