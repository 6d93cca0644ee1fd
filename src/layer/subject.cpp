#include "layer/subject.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/file.hpp"
#include "base/hash.hpp"
#include "base/path.hpp"
#include "source/flag_words.hpp"
#include "source/flags.hpp"
#include "source/lexer.hpp"
#include "source/limits.hpp"

namespace weft::layer {
namespace {

/// The application gives no name, so a program is known by its first kernel, as in "<blur>".
std::string name_by_first_kernel(std::string_view text) {
  source::Lexer lexer{text};
  bool is_in_kernel = false;
  bool follows_void = false;
  for (source::Token token; (token = lexer.next()).kind != source::Token::Kind::end;) {
    if (token.is("#")) lexer.skip_line();
    if (token.kind != source::Token::Kind::identifier) continue;
    if (follows_void && !token.text.starts_with("__")) return '<' + token.text + '>';
    is_in_kernel = is_in_kernel || token.is("kernel") || token.is("__kernel");
    follows_void = is_in_kernel && token.is("void");
  }
  return "<source>";
}

/// Drivers agree on the order of the -I folders, but not on the working folder or on headers in
/// memory. So a header must not be in two of those three, and where it is belongs in the key.
void place_headers(Subject& subject, const source::Unit& unit,
                   const std::vector<std::filesystem::path>& folders) {
  constexpr std::string_view prefix = "header ";
  program::Input& input = subject.input;
  std::string places;
  for (const KeyPart& part : unit.key_parts) {
    if (!part.name.starts_with(prefix)) continue;
    subject.has_headers = true;
    const std::string name = part.name.substr(prefix.size());
    const auto status_in = [&](const std::filesystem::path& folder) {
      return base::status_of(folder / base::to_path(name));
    };
    const auto first = std::ranges::find_if(
        folders, [&](const auto& folder) { return status_in(folder).exists(); });
    const base::FileStatus listed = first != folders.end() ? status_in(*first) : base::FileStatus{};
    const base::FileStatus local = status_in(".");
    const bool is_in_memory = std::ranges::count(subject.headers, name, &Header::name) > 0;
    if (name.starts_with("weft/")) {
      input.uncertain = fmt::format("Weft would take its own '{}', which the driver lacks", name);
    } else if (is_in_memory ? listed.exists() || local.exists()
                            : listed.exists() && local.exists() && !listed.is_same_file(local)) {
      input.uncertain =
          fmt::format("there are two headers '{}', and drivers differ on which comes first", name);
    }
    places += fmt::format("{}{} ", first - folders.begin(), local.exists() ? "." : "");
  }
  if (subject.has_headers) input.key_parts.push_back({"header folders", base::digest(places)});
}

/// Weft has answered those itself, so its traps cannot show where the driver would differ.
bool asks_for_headers(const Subject& subject, const source::Unit& unit) {
  const auto asks = [](std::string_view text) {
    return text.find("__has_include") != std::string_view::npos;
  };
  return asks(subject.source) || std::ranges::any_of(subject.headers, asks, &Header::text) ||
         std::ranges::any_of(unit.files, [&](const std::string& file) {
           return asks(base::read_file(base::to_path(file), source::limits::file_bytes));
         });
}

void resolve_headers(Subject& subject, const std::string& options) {
  program::Input& input = subject.input;
  // Some drivers look in the working folder for any header.
  source::Unit unit =
      source::flatten(subject.source, {.headers = subject.headers, .flags = {options, "-I."}});
  input.name = name_by_first_kernel(unit.text);
  input.key_parts = unit.key_parts;
  // A record's first file says which program it is of.
  input.files = unit.files;
  if (!input.files.empty()) input.files.insert(input.files.begin(), input.name);
  if (input.uncertain.empty()) input.uncertain = unit.uncertain;
  for (const Diagnostic& fault : unit.diagnostics) {
    if (fault.severity != Diagnostic::Severity::error) continue;
    input.uncertain = fmt::format("{}:{}: {}", fault.file, fault.line, fault.message);
  }
  place_headers(subject, unit, source::sort_options({.flags = {options}}).include_dirs);
  input.key_parts.push_back({"text", base::digest(base::digest(subject.source) + unit.text)});
  if (unit.map.faults.empty()) return;
  if (asks_for_headers(subject, unit))
    input.uncertain = "__has_include may find a header for the driver that Weft does not";
  subject.with_traps = std::move(unit);
}

std::string_view line_in(std::string_view text, std::size_t line) {
  for (; line > 1 && !text.empty(); --line)
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  return text.substr(0, text.find_first_of("\r\n"));
}

}  // namespace

Diagnostic Subject::locate(Diagnostic diagnostic) const {
  if (diagnostic.line == 0) return diagnostic;
  // A driver may write those in memory to a folder of its own.
  const auto header = std::ranges::find_if(headers, [&](const Header& one) {
    return ('/' + diagnostic.file).ends_with('/' + one.name);
  });
  std::string text;
  if (diagnostic.file.empty()) {
    diagnostic.file = input.name;
    text = source;
  } else if (header != headers.end()) {
    diagnostic.file = header->name;
    text = header->text;
  } else {
    try {
      text = base::read_file(base::to_path(diagnostic.file), source::limits::file_bytes);
    } catch (const FileError&) {
      return diagnostic;
    }
  }
  const std::string_view line = line_in(text, diagnostic.line);
  return source::with_source_line(std::move(diagnostic), line);
}

Subject describe_source(const std::string& source, const std::string& options,
                        const std::vector<Header>& headers) {
  Subject subject = describe_opaque("<source>", options, {});
  subject.source = source;
  subject.headers = headers;
  try {
    resolve_headers(subject, options);
  } catch (const std::exception& error) {
    subject.input.uncertain = error.what();
  }
  return subject;
}

Subject describe_opaque(std::string name, const std::string& options, std::vector<KeyPart> parts) {
  program::Input input{.name = std::move(name), .key_parts = std::move(parts), .flags = {options}};
  for (const source::FlagWord& word : source::split_flags(options)) {
    input.options.emplace_back(word.spelling);
    if (source::reads_files(word.text))
      input.uncertain = fmt::format("the flag {} can make the driver read files", word.text);
    if (word.text.starts_with("-save-temps"))
      input.uncertain = fmt::format("the flag {} makes the driver write files", word.text);
  }
  return {std::move(input)};
}

}  // namespace weft::layer
