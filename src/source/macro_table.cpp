#include "source/macro_table.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <unordered_set>

namespace weft::source {
namespace {

using Candidates = MacroTable::Candidates;

constexpr MacroTable::Id first_definition = MacroTable::untracked + 1;

void merge_into(Candidates& into, const Candidates& more) {
  constexpr std::size_t most = 64;
  Candidates both;
  std::ranges::set_union(into, more, std::back_inserter(both));
  into = both.size() <= most ? std::move(both) : Candidates{MacroTable::untracked};
}

bool mentions_has_include(std::string_view text) {
  // Underscores are too common in a definition to search by.
  const std::size_t hint = text.find("has_include");
  return hint != text.npos && text.find("__has_include") != text.npos;
}

bool is_reserved(std::string_view name) {
  constexpr std::array prefixes{"_",    "cl_",  "cles_", "CL_", "CLK_",  "FP_",
                                "FLT_", "DBL_", "HALF_", "M_",  "POCL_", "NV_"};
  return std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

}  // namespace

MacroTable::MacroTable(Language language, bool reserved_only)
    : language_{language}, reserved_only_{reserved_only} {
  // The host answers these two itself.
  set("__has_include", predefined);
  set("__has_include_next", predefined);
  if (language == Language::opencl_c) set("__OPENCL_VERSION__", predefined);
}

const Candidates& MacroTable::candidates(const std::string& name) const {
  const auto found = entries_.find(name);
  return found != entries_.end() ? found->second : initial(name);
}

const Candidates& MacroTable::initial(const std::string& name) const {
  const bool ours = name.starts_with("__weft_") || (reserved_only_ && !is_reserved(name));
  return ours ? absent_ : unmentioned_;
}

Truth MacroTable::is_defined(const std::string& name) const {
  const Candidates& ids = candidates(name);
  if (std::ranges::binary_search(ids, untracked)) return Truth::maybe;
  return ids.front() != undefined ? Truth::yes : ids.size() == 1 ? Truth::no : Truth::maybe;
}

const Macro* MacroTable::macro(Id id) {
  if (id < first_definition) return nullptr;
  Definition& definition = definitions_[id - first_definition];
  if (!std::exchange(definition.parsed, true)) {
    auto parsed = parse_macro(Lexer{definition.text, language_}.rest_of_line());
    if (parsed) definition.macro = std::make_unique<Macro>(std::move(*parsed));
  }
  return definition.macro.get();
}

bool MacroTable::may_ask_for_header(const std::string& name) {
  if (!defines_has_include_) return false;
  std::unordered_set<Id> seen;
  for (Candidates open = candidates(name); !open.empty();) {
    const Id id = open.back();
    open.pop_back();
    if (id == untracked) return true;
    if (macro(id) == nullptr || !seen.insert(id).second) continue;
    for (const Token& token : macro(id)->body) {
      if (token.text.starts_with("__has_include") || ++steps_ > limits::steps) return true;
      const Candidates& more = candidates(token.text);
      open += more;
    }
  }
  return false;
}

MacroTable::Id MacroTable::define(const std::string& name, std::string_view text) {
  defines_has_include_ = defines_has_include_ || mentions_has_include(text);
  Id id = untracked;
  if (text.size() <= limits::directive_bytes) {
    const auto found = ids_.try_emplace(text, first_definition + definitions_.size());
    if (found.second) definitions_.push_back({text});
    id = found.first->second;
  }
  set(name, id);
  return id;
}

void MacroTable::set(const std::string& name, Id id) {
  assign(entry(name), {id});
}

void MacroTable::assume_defined(const std::string& name, bool defined) {
  if (!defined) return set(name, undefined);
  Candidates ids = candidates(name);
  if (ids.size() > 1 && std::erase(ids, undefined) != 0) assign(entry(name), std::move(ids));
}

void MacroTable::assume_not_predefined(const std::string& name) {
  Candidates ids = candidates(name);
  if (ids.size() > 1 && std::erase(ids, predefined) != 0) assign(entry(name), std::move(ids));
}

void MacroTable::doubt_all() {
  reserved_only_ = false;
  unmentioned_ = Candidates{untracked};
  steps_ += entries_.size();
  for (auto& named : entries_) {
    if (!named.first.starts_with("__weft_")) assign(named.second, {untracked});
  }
}

void MacroTable::fork() {
  forks_.push_back({journal_.size()});
}

void MacroTable::begin_branch() {
  forks_.back().branch_start = journal_.size();
}

void MacroTable::end_branch() {
  Fork& fork = forks_.back();
  ++fork.branches;
  steps_ += journal_.size() - fork.start;
  for (std::size_t i = fork.start; i < journal_.size(); ++i) {
    Outcome& outcome = fork.outcomes[journal_[i].entry];
    if (std::exchange(outcome.last_branch, fork.branches) == fork.branches) continue;
    ++outcome.branches;
    merge_into(outcome.merged, *journal_[i].entry);
  }
  roll_back(fork.branch_start);
}

void MacroTable::join() {
  Fork fork = std::move(forks_.back());
  forks_.pop_back();
  roll_back(fork.start);
  for (auto& changed : fork.outcomes) {
    Outcome& outcome = changed.second;
    if (outcome.branches < fork.branches) merge_into(outcome.merged, *changed.first);
    if (outcome.merged != *changed.first) assign(*changed.first, std::move(outcome.merged));
  }
}

Candidates& MacroTable::entry(const std::string& name) {
  return entries_.try_emplace(name, initial(name)).first->second;
}

void MacroTable::assign(Candidates& entry, Candidates value) {
  if (!forks_.empty()) journal_.push_back({&entry, std::move(entry)});
  entry = std::move(value);
}

void MacroTable::roll_back(std::size_t size) {
  for (; journal_.size() > size; journal_.pop_back()) {
    *journal_.back().entry = std::move(journal_.back().before);
  }
}

}  // namespace weft::source
