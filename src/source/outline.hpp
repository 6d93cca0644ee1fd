#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <weft/source.hpp>

namespace weft::source {

/// A directive that bears on which files are included, or on where a line seems to be.
struct Directive {
  enum class Kind {
    if_,
    ifdef,
    ifndef,
    elif,
    elifdef,
    elifndef,
    else_,
    endif,
    define,
    undef,
    pop_macro,
    include,
    include_next,
    /// `#import` and `#embed`, which are left to the driver.
    other_input,
    once,
    line,
  };

  Kind kind;
  /// Its whole lines, with their comments, as offsets and as line numbers. The ends are exclusive.
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t begin_line = 0;
  std::size_t end_line = 0;
  /// The offset behind its name.
  std::size_t operand = 0;
  /// The macro that it defines, removes or tests.
  std::string macro{};

  bool opens() const { return kind <= Kind::ifndef; }
  bool is_conditional() const { return kind <= Kind::endif; }
};

/// What one pass over a file finds.
struct Outline {
  struct Fault {
    std::size_t offset;
    std::string message;
  };

  std::vector<Directive> directives{};
  std::size_t end_line = 1;
  /// The macro whose `#ifndef` encloses the whole file, if any.
  std::string guard{};
  /// The file goes on to define it as nothing: it is the file's own, and no driver's.
  bool owns_guard = false;
  bool uses_line_or_file = false;
  /// It has a `_Pragma("once")` in a macro or among code, which takes effect only in the driver.
  bool hides_once = false;
  /// What it uses that can change while the text does not, such as `__DATE__`.
  std::string volatile_input{};
  /// Why it cannot be part of a larger text. If there is no fault, its conditionals are balanced.
  std::optional<Fault> fault{};
};

/// `text` is normalized, and so ends in a newline unless it is empty.
Outline outline(std::string_view text, Language language);

}  // namespace weft::source
