// The resolver's walk over a file: conditionals, macros and line numbers.
#include "source/resolver.hpp"

#include <charconv>

#include <fmt/core.h>

#include "base/text.hpp"
#include "source/limits.hpp"

namespace weft::source {

Resolver::Resolver(Unit& unit, Finder& finder, Language language, const Markers& markers,
                   bool reserved_only)
    : unit_{unit},
      finder_{finder},
      language_{language},
      needed_{markers},
      writer_{unit, markers.lines},
      macros_{language, reserved_only},
      operands_{macros_, language} {}

void Resolver::run() {
  for (const File* file : {&finder_.prelude(), &finder_.main()}) {
    if (!file->failure.empty()) throw Refusal{{.file = file->name, .message = file->failure}};
    if (const auto& fault = file->outline.fault) {
      throw Refusal{file->error_at(fault->offset, fault->message)};
    }
    write(*file);
  }
}

void Resolver::write(const File& file) {
  const Outline& outline = file.outline;
  needed_.lines = needed_.lines || outline.uses_line_or_file;
  if (!outline.volatile_input.empty() && unit_.uncertain.empty()) {
    unit_.uncertain = fmt::format("'{}' uses {}, which can change while the source does not",
                                  file.name, outline.volatile_input);
  }
  if (outline.hides_once) hides_once_ = &file;
  if (outline.owns_guard) macros_.assume_not_predefined(outline.guard);

  Visits& visits = visits_[&file];
  ++visits.open;
  visits.written = true;
  Frame frame{file, writer_.origin(file.name, file.label)};
  for (const Directive& directive : outline.directives) {
    try {
      process(frame, directive);
    } catch (const MacroError& error) {
      throw Refusal{error_at(frame, directive, error.what())};
    }
    ++steps_;
    check_limits(frame, directive);
  }
  copy_to(frame, file.text.size(), outline.end_line);
  if (--visits.open == 0) visits.runaway = false;
}

void Resolver::process(Frame& frame, const Directive& directive) {
  using Kind = Directive::Kind;
  if (directive.is_conditional()) return branch(frame, directive);
  if (directive.kind == Kind::include || directive.kind == Kind::include_next) {
    return include(frame, directive);
  }
  if (!frame.live()) return;
  switch (directive.kind) {
    case Kind::define:
    case Kind::undef: return define(frame, directive);
    case Kind::pop_macro: return macros_.set(directive.macro, MacroTable::untracked);
    case Kind::line: return renumber(frame, directive);
    case Kind::once:
      drop(frame, directive);
      writer_.generate(frame.place(directive), "#define " + frame.file.once_macro);
      macros_.define(frame.file.once_macro, frame.file.once_macro);
      return;
    default:
      leave_to_driver(frame, directive, "only the driver reads this directive's file");
      return macros_.doubt_all();
  }
}

void Resolver::branch(Frame& frame, const Directive& directive) {
  if (directive.opens()) frame.conditionals.push_back({.finished = !frame.live()});
  Conditional& conditional = frame.conditionals.back();
  if (conditional.forked && conditional.live) {
    macros_.end_branch();
    if (conditional.test != nullptr) assume(*conditional.test, false);
  }

  if (directive.kind == Directive::Kind::endif) {
    if (conditional.forked && !conditional.finished) {
      macros_.begin_branch();
      macros_.end_branch();
    }
    if (conditional.forked) macros_.join();
    frame.conditionals.pop_back();
  } else {
    const Truth truth = conditional.finished ? Truth::no : decide(frame, directive);
    conditional.live = truth != Truth::no;
    conditional.finished = conditional.finished || truth == Truth::yes;
    conditional.test = truth == Truth::maybe ? &directive : nullptr;
    if (truth == Truth::maybe && !std::exchange(conditional.forked, true)) macros_.fork();
    if (conditional.forked && conditional.live) macros_.begin_branch();
    if (conditional.test != nullptr) assume(directive, true);
  }
  // The driver may have skipped a `#line`, so the next piece needs one of its own.
  if (needed_.lines && !directive.opens()) copy_to(frame, directive.end, directive.end_line);
}

Truth Resolver::decide(Frame& frame, const Directive& directive) {
  using Kind = Directive::Kind;
  switch (directive.kind) {
    case Kind::else_: return Truth::yes;
    case Kind::ifdef:
    case Kind::elifdef: return macros_.is_defined(directive.macro);
    case Kind::ifndef:
    case Kind::elifndef: return !macros_.is_defined(directive.macro);
    default: break;
  }
  const Operands::Condition condition =
      operands_.condition(operand_of(frame, directive), [&](const HeaderName& header, bool next) {
        steps_ += 100;
        check_limits(frame, directive);
        return finder_.find(header, frame.file, next) != nullptr;
      });
  if (condition.asks_driver) {
    leave_to_driver(frame, directive, "what __has_include is asked depends on the driver");
  }
  if (condition.answered) {
    drop(frame, directive);
    writer_.generate(frame.place(directive),
                     (directive.opens() ? "#if " : "#elif ") + *condition.answered);
  }
  return condition.truth;
}

void Resolver::assume(const Directive& test, bool passed) {
  if (test.macro.empty()) return;
  const bool positive =
      test.kind == Directive::Kind::ifdef || test.kind == Directive::Kind::elifdef;
  macros_.assume_defined(test.macro, positive == passed);
}

void Resolver::define(Frame& frame, const Directive& directive) {
  if (directive.macro.empty()) return;
  MacroTable::Id id = MacroTable::undefined;
  if (directive.kind == Directive::Kind::undef) {
    macros_.set(directive.macro, id);
  } else {
    id = macros_.define(directive.macro, std::string_view{frame.file.text}.substr(
                                             directive.operand, directive.end - directive.operand));
  }
  if (!needed_.macros.contains(directive.macro)) return;
  copy_to(frame, directive.end, directive.end_line);
  writer_.generate(frame.place(directive), "#undef __weft_is_" + directive.macro);
  if (id == MacroTable::undefined) return;
  writer_.generate(frame.place(directive),
                   fmt::format("#define __weft_is_{} {}", directive.macro, id));
}

/// The map takes over the user's `#line`, because only some drivers' logs would follow it.
void Resolver::renumber(Frame& frame, const Directive& directive) {
  const std::vector<Token> tokens = operands_.expand(operand_of(frame, directive));
  std::uint32_t line = 0;
  const std::string_view digits = tokens.empty() ? "" : std::string_view{tokens[0].text};
  const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), line);
  const bool numbered = parsed.ec == std::errc{} && parsed.ptr == digits.data() + digits.size();
  drop(frame, directive);
  if (!numbered && !tokens.empty() && tokens[0].kind != Token::Kind::identifier) {
    return fail(frame, directive, error_at(frame, directive, "#line needs a line number"));
  }
  if (!numbered) return;
  frame.shift = std::max<std::size_t>(line, 1) - directive.end_line;
  if (tokens.size() < 2 || !tokens[1].text.starts_with('"') ||
      tokens[1].kind != Token::Kind::string) {
    return;
  }
  const std::string& literal = tokens[1].text;
  std::string name;
  for (std::size_t i = 1; i + 1 < literal.size(); ++i)
    name += literal[literal[i] == '\\' ? ++i : i];
  frame.origin = writer_.origin(name, name);
}

void Resolver::leave_to_driver(const Frame& frame, const Directive& directive,
                               std::string_view reason) {
  if (unit_.uncertain.empty()) {
    unit_.uncertain = fmt::format("{}:{}: {}", frame.file.name, directive.begin_line, reason);
  }
  driver_folders_.insert(frame.file.folder.absolute);
}

/// Refuses the source if the driver is sure to reach the directive, and otherwise leaves it a trap.
void Resolver::fail(const Frame& frame, const Directive& directive, Diagnostic fault) {
  if (frame.live() && macros_.certain()) throw Refusal{std::move(fault)};
  steps_ += 10 + fault.source_line.size() / 16;
  writer_.trap(frame.place(directive), std::move(fault));
}

Diagnostic Resolver::error_at(const Frame& frame, const Directive& directive,
                              std::string_view message) const {
  const Token first = Lexer{std::string_view{frame.file.text}.substr(directive.operand)}.next();
  Diagnostic error = frame.file.error_at(directive.operand + first.offset, message);
  error.file = unit_.map.origins[frame.origin].name;
  error.line += frame.shift;
  return error;
}

std::vector<Token> Resolver::operand_of(const Frame& frame, const Directive& directive) {
  const std::size_t size = directive.end - directive.operand;
  if (size > limits::directive_bytes) {
    throw Refusal{error_at(frame, directive,
                           fmt::format("the directive is longer than {}, which is the limit",
                                       base::format_bytes(limits::directive_bytes)))};
  }
  steps_ += size / 4;
  return frame.file.operand_of(directive, language_);
}

void Resolver::check_limits(const Frame& frame, const Directive& directive) const {
  std::string excess;
  if (includes_ > limits::include_count) {
    excess = fmt::format("includes files more than {} times", limits::include_count);
  } else if (unit_.text.size() > limits::text_bytes) {
    excess = fmt::format("grows to more than {}", base::format_bytes(limits::text_bytes));
  } else if (steps_ + macros_.steps() > limits::steps) {
    excess = fmt::format("takes more than {} steps to preprocess", limits::steps);
  } else {
    return;
  }
  throw Refusal{error_at(frame, directive,
                         fmt::format("the program {}, which is the limit; check that each header "
                                     "has a guard or #pragma once",
                                     excess)),
                macros_.steps() != 0};
}

void Resolver::copy_to(Frame& frame, std::size_t offset, std::size_t line) {
  writer_.copy({frame.origin, frame.line + frame.shift},
               std::string_view{frame.file.text}.substr(frame.offset, offset - frame.offset),
               line - frame.line);
  frame.offset = offset;
  frame.line = line;
}

void Resolver::drop(Frame& frame, const Directive& directive) {
  copy_to(frame, directive.begin, directive.begin_line);
  frame.offset = directive.end;
  frame.line = directive.end_line;
  steps_ += (directive.end - directive.begin) / 256;
}

}  // namespace weft::source
