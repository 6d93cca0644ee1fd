// Reads the drivers' build logs. tests/diagnostics/logs holds real ones.
#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <set>
#include <span>
#include <tuple>

#include "base/text.hpp"
#include "source/unit.hpp"

namespace weft::source {
namespace {

using Severity = Diagnostic::Severity;

constexpr std::string_view decimal_digits = "0123456789";

bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != text.npos;
}

/// Removes a leading "error: " or its like.
std::optional<Severity> take_severity(std::string_view& text) {
  constexpr std::array<std::pair<std::string_view, Severity>, 5> words{{
      {"error: ", Severity::error},
      {"fatal error: ", Severity::error},
      {"warning: ", Severity::warning},
      {"note: ", Severity::note},
      {"remark: ", Severity::note},
  }};
  for (const auto& word : words) {
    if (!text.starts_with(word.first)) continue;
    text.remove_prefix(word.first.size());
    return word.second;
  }
  return {};
}

/// Removes a leading ":123".
bool take_number(std::string_view& text, std::size_t& number) {
  if (!text.starts_with(':')) return false;
  const auto parsed = std::from_chars(text.data() + 1, text.data() + text.size(), number);
  if (parsed.ec == std::errc{})
    text.remove_prefix(static_cast<std::size_t>(parsed.ptr - text.data()));
  return parsed.ec == std::errc{};
}

/// Removes a leading "file:line:column". The file's name may hold colons and blanks.
std::optional<Diagnostic> take_place(std::string_view& text) {
  for (std::size_t colon = text.find(':'); colon != text.npos; colon = text.find(':', colon + 1)) {
    Diagnostic place;
    std::string_view rest = text.substr(colon);
    if (!take_number(rest, place.line)) continue;
    take_number(rest, place.column);
    if (!rest.starts_with(": ") && !rest.starts_with(" <Spelling=") && !rest.starts_with(">: ")) {
      continue;
    }
    const std::string_view file = text.substr(0, colon);
    if (place.line == 0) place.column = 0;
    if (place.line != 0 && !is_drivers_name_for_text(file)) place.file = file;
    text = rest;
    return place;
  }
  return {};
}

/// Clang's form: "file:3:11: error: message".
std::vector<Diagnostic> parse_place_first(std::string_view line) {
  std::optional<Diagnostic> diagnostic = take_place(line);
  if (!diagnostic || !line.starts_with(": ")) return {};
  line.remove_prefix(2);
  const auto severity = take_severity(line);
  if (!severity) return {};
  diagnostic->severity = *severity;
  diagnostic->message = line;
  return {std::move(*diagnostic)};
}

/// PoCL's: "error: file:4:12 <Spelling=file:1:23>: message". Also one with no place.
std::vector<Diagnostic> parse_severity_first(std::string_view line) {
  const auto severity = take_severity(line);
  if (!severity) return {};
  const std::string_view whole = line;
  std::optional<Diagnostic> diagnostic = take_place(line);
  std::optional<Diagnostic> spelling;
  if (constexpr std::string_view tag = " <Spelling="; diagnostic && line.starts_with(tag)) {
    line.remove_prefix(tag.size());
    spelling = take_place(line);
    if (line.starts_with('>')) line.remove_prefix(1);
  }
  if (!diagnostic || !line.starts_with(": ")) {
    return {{.severity = *severity, .message = std::string{whole}}};
  }
  diagnostic->severity = *severity;
  diagnostic->message = line.substr(2);
  // PoCL renames the built-in functions with macros in its own headers.
  const bool in_driver = spelling && holds(spelling->file, "/pocl/include/");
  if (const std::size_t prefix = diagnostic->message.find("'_cl_");
      in_driver && prefix != std::string::npos) {
    diagnostic->message.erase(prefix + 1, 4);
  }
  if (!spelling || in_driver || spelling->file == "<scratch space>") return {*diagnostic};
  spelling->severity = Severity::note;
  spelling->message = "expanded from here";
  return {*diagnostic, *spelling};
}

/// Progress reports, summaries, and what parse_resources() reads.
bool is_noise(std::string_view line) {
  constexpr std::array whole{"Compilation started",
                             "Compilation done",
                             "Compilation failed",
                             "Linking started",
                             "Linking done",
                             "Device build started",
                             "Device build done",
                             "Done.",
                             "Error executing LLVM compilation action.",
                             "Missing module."};
  constexpr std::array starts{"Options used by backend compiler:", "remark: <unknown>:0:0: ",
                              "In file included from ", "ptxas info ", "Reload Program Binary"};
  constexpr std::array ends{" failed to build the program", " error generated.",
                            " errors generated.",           " warning generated.",
                            " warnings generated.",         " bytes spill loads"};
  line = base::trim(line);
  return line.empty() || std::ranges::find(whole, line) != whole.end() ||
         std::ranges::any_of(starts, [&](auto start) { return line.starts_with(start); }) ||
         std::ranges::any_of(ends, [&](auto end) { return line.ends_with(end); }) ||
         (line.starts_with("Kernel ") && holds(line, " vectorized")) ||
         holds(line, "is a kernel, so overriding noinline attribute");
}

bool is_caret_line(std::string_view line) {
  return holds(line, "^") && line.find_first_not_of(" \t~^") == line.npos;
}

/// "   12 | source", as Clang 17 and later print it.
bool has_gutter(std::string_view line) {
  const std::size_t bar = line.find_first_not_of(" 0123456789");
  return bar != line.npos && bar > 0 && line[bar] == '|' && line[bar - 1] == ' ';
}

/// How many of the lines after a diagnostic are its source line, caret and suggested fix.
std::size_t snippet_size(std::span<const std::string_view> lines) {
  const auto gutter = std::ranges::find_if_not(lines, has_gutter);
  if (gutter != lines.begin()) return static_cast<std::size_t>(gutter - lines.begin());
  if (lines.size() < 2 || !is_caret_line(lines[1])) return 0;
  // A fix lies under the source line, and is a word or two.
  const bool fix = lines.size() > 2 && lines[2].size() <= lines[1].size() + 32 &&
                   (lines[2].starts_with(' ') || lines[2].starts_with('\t') ||
                    (lines[1].starts_with('^') && !holds(lines[2], ":")));
  return fix ? 3 : 2;
}

Severity guess_severity(std::string_view line) {
  constexpr std::array failures{"error",   "fatal",      "fail",         "cannot ",  "couldn't",
                                "invalid", "unresolved", "unrecognized", "not found"};
  const std::string lower = base::lowercase(line);
  if (holds(lower, "warning")) return Severity::warning;
  const bool failed = std::ranges::any_of(failures, [&](auto word) { return holds(lower, word); });
  return failed ? Severity::error : Severity::note;
}

/// Drops repeats, with their notes, and the dozens of overloads that a built-in function has.
std::vector<Diagnostic> without_clutter(std::vector<Diagnostic> all) {
  std::vector<Diagnostic> kept;
  std::set<std::tuple<std::string, std::size_t, std::size_t, std::string>> seen;
  bool repeated = false;
  for (Diagnostic& d : all) {
    if (d.severity != Severity::note || d.line == 0) {
      repeated = !seen.emplace(d.file, d.line, d.column, d.message).second;
    }
    const bool overload = d.message.starts_with("candidate ") &&
                          (holds(d.file, "opencl-c") || d.file == "cl_kernel.h");
    if (!repeated && !overload) kept.push_back(std::move(d));
  }
  return kept;
}

}  // namespace

bool is_drivers_name_for_text(std::string_view file) {
  const std::string_view last = file.substr(file.rfind('/') + 1);
  return file == "<kernel>" || file == "input.cl" || file == "<stdin>" ||
         file.find_first_not_of(decimal_digits) == file.npos ||
         (!file.starts_with("./") && (last.starts_with("tempfile") || last == "CompileSource"));
}

std::vector<Diagnostic> parse_log(std::string_view log) {
  std::string text{log};
  std::erase_if(text, [](char c) { return c == '\r' || c == '\0'; });
  const std::vector<std::string_view> lines = base::split(text, '\n');

  std::vector<Diagnostic> all;
  bool after_unknown = false;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    std::vector<Diagnostic> parsed = parse_severity_first(lines[i]);
    if (parsed.empty()) parsed = parse_place_first(lines[i]);
    // A user's #error may say anything, so a line with a place is never noise.
    if ((parsed.empty() || parsed.front().line == 0) && is_noise(lines[i])) continue;
    if (!parsed.empty()) {
      all.insert(all.end(), parsed.begin(), parsed.end());
      if (parsed.front().line != 0) i += snippet_size(std::span{lines}.subspan(i + 1));
    } else if (after_unknown) {
      all.back().severity = std::max(all.back().severity, guess_severity(lines[i]));
      all.back().message += '\n' + std::string{lines[i]};
    } else {
      all.push_back({.severity = guess_severity(lines[i]), .message = std::string{lines[i]}});
    }
    after_unknown = parsed.empty();
  }
  return without_clutter(std::move(all));
}

}  // namespace weft::source
