#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "source/lexer.hpp"
#include "source/limits.hpp"

namespace weft::source {

struct Macro {
  std::string name{};
  bool function_like = false;
  /// If so, the last parameter takes the rest: `__VA_ARGS__`, or its own name.
  bool variadic = false;
  std::vector<std::string> parameters{};
  std::vector<Token> body{};
};

/// The macro that the tokens after `#define` give, or nothing if they are malformed.
std::optional<Macro> parse_macro(std::span<const Token> tokens);

/// A macro was misused, or its expansion passed a limit.
class MacroError : public std::runtime_error {
 public:
  MacroError(const std::string& message, std::size_t offset, bool past_limit = false)
      : std::runtime_error{message}, offset{offset}, past_limit{past_limit} {}

  /// That of the macro's use.
  std::size_t offset;
  bool past_limit;
};

/// Expands macros as C does, with `#`, `##`, `__VA_OPT__` and GNU's `, ## __VA_ARGS__`. A token
/// from an argument keeps its offset; one from a macro's body takes that of the macro's use.
class Expander {
 public:
  /// Gives the macro that an identifier names, or null. A macro must outlive the expand() call.
  using Lookup = std::function<const Macro*(const Token& identifier)>;

  /// `budget` bounds the tokens that all calls together may produce.
  explicit Expander(Lookup lookup, Language language = Language::opencl_c,
                    std::size_t budget = limits::expansion_tokens);

  /// Newlines pass through, except inside a macro's call. Throws MacroError.
  std::vector<Token> expand(std::span<const Token> tokens);
  /// As expand(), but leaves the operand of `defined` alone.
  std::vector<Token> expand_condition(std::span<const Token> tokens);

  /// Whether the last expansion applied `#` or `##`.
  bool made_tokens() const { return made_tokens_; }

 private:
  using Tokens = std::vector<Token>;
  struct Call;
  /// A macro that is being rescanned, until the input shrinks to `floor` tokens.
  struct Active {
    const Macro* macro;
    std::size_t floor;
  };
  /// The tokens still to be read, last first, and how many of `active_` are an outer scan's.
  struct Input {
    Tokens pending;
    std::size_t outer;
  };

  Tokens start(std::span<const Token> tokens, bool condition);
  Tokens scan(std::span<const Token> tokens, std::size_t depth);
  Token read(Input& input);
  std::vector<Tokens> read_arguments(Input& input, const Macro& macro, const Token& use);
  Tokens substitute(Call& call, std::span<const Token> body);
  Tokens operand(Call& call, std::span<const Token> body, std::size_t& index, bool pasted);
  void paste(Token& left, const Token& right, const Token& use);
  void spend(std::span<const Token> tokens, const Token& use);

  Lookup lookup_;
  Language language_;
  std::size_t budget_;
  std::size_t spent_ = 0;
  std::vector<Active> active_;
  bool condition_ = false;
  bool made_tokens_ = false;
};

}  // namespace weft::source
