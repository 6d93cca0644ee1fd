#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "source/finder.hpp"
#include "source/macro_table.hpp"
#include "source/operands.hpp"
#include "source/writer.hpp"

namespace weft::source {

/// What a text needs from its first line on, but a pass learns only on the way.
struct Markers {
  /// `#line`, for `__LINE__` and `__FILE__`.
  bool lines = false;
  /// The macros that choose between headers. Beside each of their definitions goes a numbered
  /// marker, which an `#if` can test.
  std::set<std::string> macros{};
  /// An `#include` is left to the driver. So are the files with `#pragma once`, then, or it would
  /// not know that it has had them.
  bool driver_includes = false;

  friend bool operator==(const Markers&, const Markers&) = default;
};

/// The source cannot be built.
struct Refusal {
  Diagnostic diagnostic;
  /// It grew too large, perhaps only through branches that no driver takes.
  bool may_shrink = false;
};

/// One pass over a program. It copies the files into a unit, conditionals and all, and replaces
/// each `#include` that the driver may reach with the header. Any other becomes an `#error`, so a
/// wrong guess by the host fails aloud, and the driver never reads a file that was not hashed.
class Resolver {
 public:
  /// See MacroTable for `reserved_only`.
  Resolver(Unit& unit, Finder& finder, Language language, const Markers& markers,
           bool reserved_only);

  /// Throws Refusal.
  void run();

  /// If they differ from those that it was given, the pass must be repeated with these.
  const Markers& needed_markers() const { return needed_; }
  /// Where the driver has to look for the includes that were left to it.
  const std::set<std::filesystem::path>& driver_folders() const { return driver_folders_; }

 private:
  struct Conditional {
    /// The driver cannot reach another of its branches.
    bool finished;
    bool live = false;
    bool forked = false;
    /// The test of the branch before, whose failure the later ones may assume.
    const Directive* test = nullptr;
  };
  /// A file that is being written.
  struct Frame {
    const File& file;
    std::size_t origin;
    /// What has been written, or dropped, so far.
    std::size_t offset = 0;
    std::size_t line = 1;
    /// What the user's `#line` adds to a line's number, modulo 2^64.
    std::size_t shift = 0;
    std::vector<Conditional> conditionals{};

    bool live() const { return conditionals.empty() || conditionals.back().live; }
    Writer::Place place(const Directive& at) const { return {origin, at.begin_line + shift}; }
  };
  struct Visits {
    std::size_t open = 0;
    bool written = false;
    /// It was open when the depth ran out, so including it again would only do that again.
    bool runaway = false;
  };

  void write(const File& file);
  void process(Frame& frame, const Directive& directive);
  void branch(Frame& frame, const Directive& directive);
  Truth decide(Frame& frame, const Directive& directive);
  void assume(const Directive& test, bool passed);
  void define(Frame& frame, const Directive& directive);
  void renumber(Frame& frame, const Directive& directive);
  void include(Frame& frame, const Directive& directive);
  void include_one(Frame& frame, const Directive& directive, const Operands::Reading& reading);
  void include_file(Frame& frame, const Directive& directive, const File& file);
  void leave_to_driver(const Frame& frame, const Directive& directive, std::string_view reason);
  void fail(const Frame& frame, const Directive& directive, Diagnostic fault);
  Diagnostic error_at(const Frame& frame, const Directive& directive,
                      std::string_view message) const;
  std::vector<Token> operand_of(const Frame& frame, const Directive& directive);
  void check_limits(const Frame& frame, const Directive& directive) const;
  void copy_to(Frame& frame, std::size_t offset, std::size_t line);
  void drop(Frame& frame, const Directive& directive);

  Unit& unit_;
  Finder& finder_;
  Language language_;
  Markers needed_;
  Writer writer_;
  MacroTable macros_;
  Operands operands_;
  std::unordered_map<const File*, Visits> visits_;
  std::set<std::filesystem::path> driver_folders_;
  /// A file with a `_Pragma("once")` that may apply to any other.
  const File* hides_once_ = nullptr;
  std::size_t depth_ = 0;
  std::size_t includes_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace weft::source
