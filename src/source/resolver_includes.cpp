// The resolver's handling of `#include`.
#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/path.hpp"
#include "base/text.hpp"
#include "source/limits.hpp"
#include "source/resolver.hpp"

namespace weft::source {
namespace {

/// The dialect supplies what these declare, so a toolkit's own copy is never wanted.
bool is_gpu_runtime_header(std::string_view name) {
  constexpr std::array names{"cuda.h",
                             "cuda_runtime.h",
                             "cuda_runtime_api.h",
                             "cuda_fp16.h",
                             "cuda_bf16.h",
                             "cooperative_groups.h",
                             "device_atomic_functions.h",
                             "device_functions.h",
                             "device_launch_parameters.h",
                             "math_constants.h",
                             "math_functions.h",
                             "vector_functions.h",
                             "vector_types.h"};
  return name.starts_with("hip/") || std::ranges::find(names, name) != names.end();
}

bool is_c_library_header(std::string_view name) {
  constexpr std::array names{"assert.h", "float.h",  "limits.h", "math.h",   "stdbool.h",
                             "stddef.h", "stdint.h", "stdio.h",  "stdlib.h", "string.h"};
  return std::ranges::find(names, name) != names.end();
}

std::string marker_test(const std::pair<std::string, MacroTable::Id>& definition) {
  return definition.second == MacroTable::undefined
             ? fmt::format("!defined(__weft_is_{})", definition.first)
             : fmt::format("__weft_is_{} == {}", definition.first, definition.second);
}

}  // namespace

void Resolver::include(Frame& frame, const Directive& directive) {
  if (!frame.live()) {
    drop(frame, directive);
    return fail(frame, directive,
                error_at(frame, directive,
                         "the driver took a branch that Weft had ruled out, so this file was not "
                         "read; give the macro that the branch tests as a define"));
  }
  const std::vector<Token> tokens = operand_of(frame, directive);
  if (tokens.size() == 1 && tokens[0].is("__FILE__")) {
    drop(frame, directive);
    return include_file(frame, directive, frame.file);
  }

  const std::vector<Operands::Reading> readings = operands_.readings(tokens);
  // A name that leads nowhere may hold a macro of the driver's.
  const auto is_drivers = [&](const Operands::Reading& only) {
    return only.guessed && macros_.certain() &&
           (!only.header || finder_.find(*only.header, frame.file) == nullptr);
  };
  if (readings.empty() ||
      (language_ != Language::cuda && readings.size() == 1 && is_drivers(readings[0]))) {
    leave_to_driver(frame, directive, "the name of the included file depends on the driver");
    needed_.driver_includes = language_ != Language::cuda;
    return macros_.doubt_all();
  }
  drop(frame, directive);
  if (readings.size() == 1) return include_one(frame, directive, readings[0]);

  macros_.fork();
  for (const Operands::Reading& reading : readings) {
    for (const auto& definition : reading.definitions) needed_.macros.insert(definition.first);
    const std::string test = base::join(reading.definitions, " && ", marker_test);
    writer_.generate(frame.place(directive), &reading == &readings.front()  ? "#if " + test
                                             : &reading != &readings.back() ? "#elif " + test
                                                                            : "#else");
    macros_.begin_branch();
    include_one(frame, directive, reading);
    macros_.end_branch();
  }
  macros_.join();
  writer_.generate(frame.place(directive), "#endif");
}

void Resolver::include_one(Frame& frame, const Directive& directive,
                           const Operands::Reading& reading) {
  if (!reading.header) {
    return fail(frame, directive, error_at(frame, directive, "#include needs \"file\" or <file>"));
  }
  const HeaderName& header = *reading.header;
  const bool cuda = language_ == Language::cuda;
  if (cuda && is_gpu_runtime_header(header.name)) return;
  steps_ += 10;
  if (const File* file =
          finder_.find(header, frame.file, directive.kind == Directive::Kind::include_next)) {
    return include_file(frame, directive, *file);
  }
  if (cuda && (header.angled || is_c_library_header(header.name))) return;
  fail(frame, directive,
       error_at(frame, directive,
                fmt::format("'{}' file not found; {}", header.name,
                            finder_.describe_search(header, frame.file))));
}

void Resolver::include_file(Frame& frame, const Directive& directive, const File& file) {
  if (!file.failure.empty())
    return fail(frame, directive, error_at(frame, directive, file.failure));
  if (const auto& fault = file.outline.fault) {
    steps_ += file.text.size() / 256;
    return fail(frame, directive, file.error_at(fault->offset, fault->message));
  }
  const Truth seen = file.once_macro.empty() ? Truth::no : macros_.is_defined(file.once_macro);
  const std::string& guard = file.outline.guard;
  if (seen == Truth::yes || (!guard.empty() && macros_.is_defined(guard) == Truth::yes)) return;

  if (needed_.driver_includes && !file.once_macro.empty() && !file.path.empty()) {
    writer_.generate(frame.place(directive),
                     fmt::format("#include \"{}\"", base::to_text(file.path)));
    leave_to_driver(frame, directive, "the name of a later included file depends on the driver");
    return macros_.doubt_all();
  }
  if (hides_once_ != nullptr && visits_[&file].written && guard.empty() &&
      file.once_macro.empty()) {
    return fail(
        frame, directive,
        error_at(frame, directive,
                 fmt::format("cannot tell whether to include '{}' again, since '{}' has "
                             "_Pragma(\"once\") in a macro or among code; write #pragma once",
                             file.name, hides_once_->name)));
  }
  if (depth_ == limits::include_depth || visits_[&file].runaway) {
    if (depth_ == limits::include_depth) {
      steps_ += visits_.size() / 16;
      for (auto& visited : visits_) visited.second.runaway = visited.second.open != 0;
    }
    return fail(frame, directive,
                error_at(frame, directive,
                         fmt::format("includes are nested more than {} deep, which is the limit; "
                                     "if '{}' includes itself, give it a guard or #pragma once",
                                     limits::include_depth, file.name)));
  }

  ++includes_;
  ++depth_;
  if (seen == Truth::maybe) {
    writer_.generate(frame.place(directive), "#ifndef " + file.once_macro);
    macros_.fork();
    macros_.begin_branch();
    macros_.assume_defined(file.once_macro, false);
    write(file);
    macros_.end_branch();
    macros_.assume_defined(file.once_macro, true);
    macros_.begin_branch();
    macros_.end_branch();
    macros_.join();
    writer_.generate(frame.place(directive), "#endif");
  } else {
    write(file);
  }
  --depth_;
  check_limits(frame, directive);
}

}  // namespace weft::source
