// The input is a source and up to three headers, "a", "b" and "c", with form feeds between them.
#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "base/text.hpp"
#include "source/unit.hpp"

namespace {

/// Keeps the slashes of comments and trigraphs only, so that no input names a file on disk.
std::string without_paths(std::string text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '/' || text[i + 1] == '*') continue;
    if (text.compare(i, 3, "// ") == 0) {
      ++i;
    } else if (i == 0 || (text[i - 1] != '*' && text[i - 1] != '?')) {
      text[i] = '%';
    }
  }
  return text;
}

void check(const weft::Source& source, const weft::BuildOptions& options) {
  const weft::source::Unit unit = weft::source::flatten(source, options);
  if (!unit.diagnostics.empty()) return;
  const auto lines = static_cast<std::size_t>(std::ranges::count(unit.text, '\n'));
  for (std::size_t line = 1; line <= lines; line += 1 + lines / 64) {
    if (unit.locate({.line = line, .column = 2}).line == 0) std::abort();
  }
  if (!unit.uncertain.empty()) return;

  // A cacheable text includes nothing, whichever branches are taken.
  weft::Source again = source;
  again.text = unit.text;
  const weft::source::Unit second = weft::source::flatten(again, options);
  if (second.key_parts.size() != 1) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string input = without_paths({data, data + size});
  const auto files = weft::base::split(input, '\f');
  if (files.empty()) return 0;
  weft::BuildOptions options;
  for (std::size_t i = 1; i < files.size() && i <= 3; ++i) {
    options.headers.push_back({std::string(1, "-abc"[i]), std::string{files[i]}});
  }
  for (const auto language : {weft::Language::opencl_c, weft::Language::cuda}) {
    weft::Source source{std::string{files[0]}, "main.cl", language};
    source.path = "no such folder/main.cl";
    check(source, options);
  }
  return 0;
}
