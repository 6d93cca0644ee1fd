#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "source/lexer.hpp"

namespace weft::program {

using Words = std::set<std::string, std::less<>>;

/// A program's text cut into declarations and macros, without expanding or evaluating anything. It
/// errs towards saying that more is used: every branch of an `#if` counts, and so does all that it
/// cannot tell apart.
class Outline {
 public:
  explicit Outline(std::string_view text);

  /// The identifiers and numbers in a function and in all that it may call or expand.
  struct Reach {
    Words words{};
    /// Whether `##` may join some of them into others.
    bool pastes = false;

    /// Whether the compiler may see this identifier, or with `or_longer` one that starts so.
    bool may_spell(std::string_view name, bool or_longer = false) const;
  };
  Reach reach(std::string_view function) const;

  /// The tokens of the declarations that name this function.
  std::vector<source::Token> tokens_of(std::string_view function) const;

  /// Whether the text declares, defines, undefines or tests this name itself.
  bool claims(std::string_view name) const;
  /// Whether it declares a function of this name and leaves the body to the driver.
  bool only_declares(std::string_view name) const;
  /// If not, the driver reads further files, or one name may be spelt in several ways.
  bool shows_all() const { return shows_all_; }
  /// Whether it may have variables that outlive a launch.
  bool has_state() const { return has_state_; }

 private:
  using Tokens = std::vector<source::Token>;

  Tokens read_directives(std::string_view text);
  void add_declaration(Tokens tokens);

  std::multimap<std::string, Tokens, std::less<>> macros_;
  std::multimap<std::string, Tokens, std::less<>> functions_;
  /// What any function may use, since it has no plain name.
  Tokens shared_;
  Words directive_words_;
  bool balanced_ = true;
  bool shows_all_ = true;
  bool has_state_ = false;
};

}  // namespace weft::program
