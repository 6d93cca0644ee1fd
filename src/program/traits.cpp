#include "program/traits.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "program/outline.hpp"

namespace weft::program {
namespace {

/// With get_global_id, the functions that cl_kernels/common/one_launch.cl replaces.
constexpr std::array geometry_functions{
    "get_global_size", "get_global_offset",       "get_global_linear_id",
    "get_group_id",    "get_num_groups",          "get_local_id",
    "get_local_size",  "get_enqueued_local_size", "get_local_linear_id"};

/// Words of groups, then those by which a name can stand for code that the text does not hold.
constexpr std::array group_words{"local",          "barrier", "wait_group_events",
                                 "enqueue_kernel", "asm",     "__asm__",
                                 "extern",         "alias",   "weakref"};

/// OpenCL's collective functions, then those of vendors.
constexpr std::array group_prefixes{"work_group_",
                                    "sub_group_",
                                    "get_sub_group_",
                                    "get_max_sub_group",
                                    "get_num_sub_groups",
                                    "get_enqueued_num_sub",
                                    "async_work_group",
                                    "intel_",
                                    "qcom_",
                                    "arm_get_",
                                    "_cl_",
                                    "_Z"};

/// Of the names that a compiler keeps for itself, those that are known to show nothing of a launch.
constexpr std::array blind_prefixes{"__kernel",
                                    "__global",
                                    "__constant",
                                    "__private",
                                    "__generic",
                                    "__read_",
                                    "__write_only",
                                    "__restrict",
                                    "__inline",
                                    "__attribute",
                                    "__typeof",
                                    "__builtin_expect",
                                    "__builtin_assume",
                                    "__builtin_prefetch",
                                    "__builtin_nontemporal_",
                                    "__builtin_types_compatible_p",
                                    "__builtin_choose_expr",
                                    "__builtin_astype",
                                    "__builtin_mem",
                                    "__builtin_unreachable"};

/// Whether the kernel may use something of the driver's other than OpenCL C's own functions.
bool reaches_into_driver(const Outline& outline, const Outline::Reach& reach) {
  return std::ranges::any_of(reach.words, [&](const std::string& word) {
    const auto starts = [&](std::string_view prefix) { return word.starts_with(prefix); };
    const bool is_reserved = starts("__") || (reach.pastes && word == "_");
    const bool is_macro_or_attribute = word.size() > 4 && word.ends_with("__");
    return outline.only_declares(word) ||
           (is_reserved && !is_macro_or_attribute && std::ranges::none_of(blind_prefixes, starts));
  });
}

Awareness read_awareness(const Outline& outline, const Outline::Reach& reach) {
  const auto used = [&](std::string_view name) { return reach.may_spell(name); };
  const auto starts_used = [&](std::string_view start) { return reach.may_spell(start, true); };
  if (!outline.shows_all() || reaches_into_driver(outline, reach) ||
      std::ranges::any_of(group_words, used) || std::ranges::any_of(group_prefixes, starts_used)) {
    return Awareness::group;
  }
  if (std::ranges::none_of(geometry_functions, used)) return Awareness::global_id;

  // A remainder kernel has its own copy of the program's variables, and its own macros of these
  // names.
  const auto claimed = [&](std::string_view name) { return outline.claims(name); };
  const bool can_have_remainder_kernel = !outline.has_state() && !claimed("get_global_id") &&
                                         std::ranges::none_of(geometry_functions, claimed);
  return can_have_remainder_kernel ? Awareness::geometry : Awareness::group;
}

bool is_small_number(const source::Token& token) {
  return token.kind == source::Token::Kind::number &&
         (token.text.size() == 1 || (token.text.size() == 2 && token.text < "16"));
}

/// Looks for a declaration such as `float sums[32];`.
bool declares_private_array(std::span<const source::Token> tokens) {
  const auto is_word = [&](std::size_t i) {
    return tokens[i].kind == source::Token::Kind::identifier;
  };
  bool is_private = true;
  for (std::size_t i = 0; i + 5 < tokens.size(); ++i) {
    const source::Token& token = tokens[i];
    if (token.is(";") || token.is("{")) is_private = true;
    if (token.text.ends_with("local") || token.text.ends_with("constant")) is_private = false;
    const bool is_statement = token.is("return") || token.is("else") || token.is("do");
    if (!is_private || is_statement || !is_word(i) || !is_word(i + 1) || !tokens[i + 2].is("["))
      continue;
    const bool fits_registers =
        is_small_number(tokens[i + 3]) && tokens[i + 4].is("]") && !tokens[i + 5].is("[");
    if (!fits_registers) return true;
  }
  return false;
}

/// Follows the first two global ids through a kernel's assignments into its subscripts.
class StrideFinder {
 public:
  explicit StrideFinder(std::span<const source::Token> tokens) : tokens_{tokens} {}

  /// Whether some subscript scales the first id and not the second, as `a[x * height + y]` does.
  bool finds_one() {
    while (next_ < tokens_.size()) {
      read_expression(0);
      ++next_;
    }
    return found_;
  }

 private:
  /// How far a value moves when an id moves by one.
  enum class Step { none, near, far };
  using Steps = std::array<Step, 2>;

  bool is_at(std::size_t index, std::string_view text) const {
    return index < tokens_.size() && tokens_[index].is(text);
  }

  bool scales(std::size_t star, std::size_t factor) const {
    return is_at(star, "*") && factor < tokens_.size() && !is_small_number(tokens_[factor]);
  }

  /// Reads up to a comma, a semicolon or a closing bracket.
  Steps read_expression(int depth) {
    Steps sum{};
    while (next_ < tokens_.size() && !is_at(next_, ",") && !is_at(next_, ";") &&
           !is_at(next_, ")") && !is_at(next_, "]")) {
      const std::size_t first = next_;
      const Steps term = read_term(depth);
      const bool scaled = scales(first - 1, first - 2) || scales(next_, next_ + 1);
      for (std::size_t d = 0; d < 2; ++d) {
        sum[d] = std::max(sum[d], scaled && term[d] != Step::none ? Step::far : term[d]);
      }
    }
    return sum;
  }

  Steps read_term(int depth) {
    const source::Token& token = tokens_[next_++];
    if (depth > 64) return {};
    if (token.is("get_global_id") && is_at(next_ + 2, ")")) {
      next_ += 3;
      return {is_at(next_ - 2, "0") ? Step::near : Step::none,
              is_at(next_ - 2, "1") ? Step::near : Step::none};
    }
    if (token.is("(") || token.is("[")) {
      const Steps inner = read_expression(depth + 1);
      if (is_at(next_, ")") || is_at(next_, "]")) ++next_;
      if (token.is("(")) return inner;
      found_ = found_ || (inner[0] == Step::far && inner[1] != Step::far);
      return {};
    }
    if (token.kind != source::Token::Kind::identifier) return {};
    if (is_at(next_, "=")) variables_[token.text] = read_expression(depth + 1);
    return variables_[token.text];
  }

  std::span<const source::Token> tokens_;
  std::size_t next_ = 0;
  std::map<std::string, Steps> variables_;
  bool found_ = false;
};

}  // namespace

KernelTraits read_traits(std::string_view text, std::string_view kernel) {
  if (text.empty()) return {};
  const Outline outline{text};
  const std::vector<source::Token> tokens = outline.tokens_of(kernel);
  const Outline::Reach reach = outline.reach(kernel);
  const auto may_use = [&](std::string_view name) {
    return !outline.shows_all() || reach.may_spell(name);
  };
  return {read_awareness(outline, reach), StrideFinder{tokens}.finds_one(),
          declares_private_array(tokens), may_use("get_global_size"),
          may_use("local") || may_use("__local")};
}

}  // namespace weft::program
