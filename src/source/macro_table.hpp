#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <memory_resource>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "source/condition.hpp"
#include "source/macros.hpp"

namespace weft::source {

/// What the host knows of each macro: the set of definitions that it may have at this point. There
/// are several after a conditional that only the driver can decide.
class MacroTable {
 public:
  /// A definition of the program's, or one of the three below.
  using Id = std::uint32_t;
  static constexpr Id undefined = 0;
  /// Defined by the driver, as who knows what.
  static constexpr Id predefined = 1;
  /// The host has lost track.
  static constexpr Id untracked = 2;
  /// Sorted, and never empty. As a string, the usual few ids need no allocation.
  using Candidates = std::u32string;

  /// A name that the program has not mentioned may be the driver's. With `reserved_only`, that is
  /// so only for names in the style that drivers use.
  MacroTable(Language language, bool reserved_only);

  const Candidates& candidates(const std::string& name) const;
  Truth is_defined(const std::string& name) const;
  /// Null unless `id` is a well-formed definition of the program's.
  const Macro* macro(Id id);

  /// Whether expanding the name can lead to `__has_include`, under any of the definitions.
  bool may_ask_for_header(const std::string& name);

  /// `text` follows the `#define`, and must outlive the table.
  Id define(const std::string& name, std::string_view text);
  void set(const std::string& name, Id id);
  /// Takes in what a conditional has established.
  void assume_defined(const std::string& name, bool defined);
  void assume_not_predefined(const std::string& name);
  /// After a file that the host has not seen.
  void doubt_all();

  /// Between fork() and join(), exactly one of the branches is taken. What is assumed outside a
  /// branch holds for the branches that follow.
  void fork();
  void begin_branch();
  void end_branch();
  void join();
  /// Whether the driver is sure to reach this point.
  bool certain() const { return forks_.empty(); }

  /// The work that joining and searching have taken.
  std::size_t steps() const { return steps_; }

 private:
  struct Definition {
    std::string_view text;
    bool parsed = false;
    std::unique_ptr<Macro> macro{};
  };
  struct Change {
    Candidates* entry;
    Candidates before;
  };
  struct Outcome {
    Candidates merged{};
    /// How many branches changed the macro, and the last that did.
    std::size_t branches = 0;
    std::size_t last_branch = 0;
  };
  struct Fork {
    std::size_t start;
    std::size_t branch_start = 0;
    std::size_t branches = 0;
    std::unordered_map<Candidates*, Outcome> outcomes{};
  };

  const Candidates& initial(const std::string& name) const;
  Candidates& entry(const std::string& name);
  void assign(Candidates& entry, Candidates value);
  void roll_back(std::size_t size);

  Language language_;
  bool reserved_only_;
  bool defines_has_include_ = false;
  const Candidates absent_{undefined};
  Candidates unmentioned_{undefined, predefined};
  /// For the two maps that only grow.
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<std::string, Candidates> entries_{&arena_};
  std::deque<Definition> definitions_;
  std::pmr::unordered_map<std::string_view, Id> ids_{&arena_};
  std::vector<Change> journal_;
  std::vector<Fork> forks_;
  std::size_t steps_ = 0;
};

}  // namespace weft::source
